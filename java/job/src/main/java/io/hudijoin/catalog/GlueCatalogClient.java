package io.hudijoin.catalog;

import io.hudijoin.description.catalog.Address;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Failures;
import io.hudijoin.error.Refusal;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.shaded.guava31.com.google.common.collect.Lists;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.glue.GlueClient;
import software.amazon.awssdk.services.glue.GlueClientBuilder;
import software.amazon.awssdk.services.glue.model.AlreadyExistsException;
import software.amazon.awssdk.services.glue.model.BatchUpdatePartitionFailureEntry;
import software.amazon.awssdk.services.glue.model.BatchUpdatePartitionRequestEntry;
import software.amazon.awssdk.services.glue.model.Column;
import software.amazon.awssdk.services.glue.model.EntityNotFoundException;
import software.amazon.awssdk.services.glue.model.ErrorDetail;
import software.amazon.awssdk.services.glue.model.GlueException;
import software.amazon.awssdk.services.glue.model.Partition;
import software.amazon.awssdk.services.glue.model.PartitionError;
import software.amazon.awssdk.services.glue.model.PartitionInput;
import software.amazon.awssdk.services.glue.model.StorageDescriptor;
import software.amazon.awssdk.services.glue.model.Table;
import software.amazon.awssdk.services.glue.model.TableInput;

/** AWS Glue's catalog, with the login that every AWS tool would find. */
final class GlueCatalogClient implements Client {
  /** For a call with all its attempts. */
  private static final Duration PATIENCE = Duration.ofSeconds(20);

  private final Address.Glue address;
  private final String id;
  private final GlueClient glue;

  GlueCatalogClient(Address.Glue address) {
    this.address = address;
    id = address.catalogId();
    GlueClientBuilder builder =
        GlueClient.builder().overrideConfiguration(it -> it.apiCallTimeout(PATIENCE));
    // AWS's other tools read the last one, and its SDK for Java does not.
    Stream.of(address.region(), System.getenv("AWS_REGION"), System.getenv("AWS_DEFAULT_REGION"))
        .filter(Objects::nonNull)
        .findFirst()
        .ifPresent(region -> builder.region(Region.of(region)));
    if (address.endpoint() != null) {
      builder.endpointOverride(URI.create(address.endpoint()));
    }
    glue = call("connect", builder::build);
  }

  @Override
  public boolean hasDatabase(String name) {
    return ifThere(
            "show the database " + name, () -> glue.getDatabase(it -> it.catalogId(id).name(name)))
        .isPresent();
  }

  @Override
  public void createDatabase(String name) {
    call(
        "create the database " + name,
        () -> {
          try {
            return glue.createDatabase(
                it ->
                    it.catalogId(id)
                        .databaseInput(db -> db.name(name).description("Created by hudijoin")));
          } catch (AlreadyExistsException anotherWasQuicker) {
            return null;
          }
        });
  }

  @Override
  public Optional<Entry> find(String database, String name) {
    return ifThere("show " + database + "." + name, () -> table(database, name))
        .map(table -> entry(database, table));
  }

  @Override
  public void create(Entry entry) {
    TableInput table = input(entry).build();
    call(
        "create " + entry,
        () ->
            glue.createTable(
                it -> it.catalogId(id).databaseName(entry.database()).tableInput(table)));
  }

  /** The partitions go first, so that a table which is right needs no more. */
  @Override
  public boolean alter(Entry entry) {
    Table was = call("show " + entry, () -> table(entry.database(), entry.name()));
    if (was.hasPartitionKeys()
        && !was.partitionKeys().isEmpty()
        && !entry(entry.database(), was).columns().equals(entry.columns())) {
      Lists.partition(listed(entry), Registrar.BATCH).forEach(batch -> describe(batch, entry));
    }
    TableInput table = input(entry).owner(was.owner()).description(was.description()).build();
    // Glue would keep each earlier version, and has a quota for them.
    call(
        "alter " + entry,
        () ->
            glue.updateTable(
                it ->
                    it.catalogId(id)
                        .databaseName(entry.database())
                        .skipArchive(true)
                        .tableInput(table)));
    return true;
  }

  @Override
  public void drop(Entry entry) {
    call(
        "drop " + entry,
        () ->
            glue.deleteTable(
                it -> it.catalogId(id).databaseName(entry.database()).name(entry.name())));
  }

  @Override
  public Set<List<String>> partitions(Entry entry) {
    return listed(entry).stream().map(Partition::values).collect(Collectors.toSet());
  }

  @Override
  public void addPartitions(Entry entry, Map<List<String>, String> partitions) {
    String what = "add partitions to " + entry;
    List<PartitionInput> added =
        partitions.keySet().stream().map(it -> partition(entry, it, partitions.get(it))).toList();
    List<PartitionError> errors =
        call(
                what,
                () ->
                    glue.batchCreatePartition(
                        it ->
                            it.catalogId(id)
                                .databaseName(entry.database())
                                .tableName(entry.name())
                                .partitionInputList(added)))
            .errors();
    requireNone(what, errors.stream().map(PartitionError::errorDetail));
  }

  @Override
  public void dropPartition(Entry entry, List<String> values) {
    call(
        "drop a partition of " + entry,
        () ->
            glue.deletePartition(
                it ->
                    it.catalogId(id)
                        .databaseName(entry.database())
                        .tableName(entry.name())
                        .partitionValues(values)));
  }

  @Override
  public void close() {
    glue.close();
  }

  private Table table(String database, String name) {
    return glue.getTable(it -> it.catalogId(id).databaseName(database).name(name)).table();
  }

  private List<Partition> listed(Entry entry) {
    return call(
        "list the partitions of " + entry,
        () ->
            glue
                .getPartitionsPaginator(
                    it ->
                        it.catalogId(id)
                            .databaseName(entry.database())
                            .tableName(entry.name())
                            .excludeColumnSchema(true))
                .stream()
                .flatMap(page -> page.partitions().stream())
                .toList());
  }

  private void describe(List<Partition> partitions, Entry entry) {
    String what = "alter the partitions of " + entry;
    List<BatchUpdatePartitionRequestEntry> changes =
        partitions.stream()
            .map(was -> partition(entry, was.values(), was.storageDescriptor().location()))
            .map(
                next ->
                    BatchUpdatePartitionRequestEntry.builder()
                        .partitionValueList(next.values())
                        .partitionInput(next)
                        .build())
            .toList();
    List<BatchUpdatePartitionFailureEntry> errors =
        call(
                what,
                () ->
                    glue.batchUpdatePartition(
                        it ->
                            it.catalogId(id)
                                .databaseName(entry.database())
                                .tableName(entry.name())
                                .entries(changes)))
            .errors();
    requireNone(what, errors.stream().map(BatchUpdatePartitionFailureEntry::errorDetail));
  }

  private static Entry entry(String database, Table table) {
    StorageDescriptor storage =
        Objects.requireNonNullElse(table.storageDescriptor(), StorageDescriptor.builder().build());
    return new Entry(
        database,
        table.name(),
        storage.location(),
        fields(storage.columns()),
        fields(table.partitionKeys()),
        storage.inputFormat(),
        storage.serdeInfo() == null ? null : storage.serdeInfo().parameters(),
        table.parameters());
  }

  private static TableInput.Builder input(Entry entry) {
    return TableInput.builder()
        .name(entry.name())
        .tableType(Entry.TYPE)
        .parameters(entry.properties())
        .partitionKeys(columns(entry.partitionKeys()))
        .storageDescriptor(storage(entry, entry.location()));
  }

  private static PartitionInput partition(Entry entry, List<String> values, String location) {
    return PartitionInput.builder()
        .values(values)
        .storageDescriptor(storage(entry, location))
        .build();
  }

  private static StorageDescriptor storage(Entry entry, String location) {
    return StorageDescriptor.builder()
        .columns(columns(entry.columns()))
        .location(location)
        .inputFormat(entry.inputFormat())
        .outputFormat(Entry.OUTPUT_FORMAT)
        .serdeInfo(it -> it.serializationLibrary(Entry.SERDE).parameters(entry.serdeProperties()))
        .build();
  }

  private static List<Column> columns(List<Entry.Field> fields) {
    return fields.stream()
        .map(it -> Column.builder().name(it.name()).type(it.type()).comment(it.comment()).build())
        .toList();
  }

  private static List<Entry.Field> fields(List<Column> columns) {
    return columns.stream().map(it -> new Entry.Field(it.name(), it.type(), it.comment())).toList();
  }

  /** A batch succeeds, and lists the parts of it that have not. */
  private void requireNone(String what, Stream<ErrorDetail> errors) {
    Optional<ErrorDetail> first =
        errors.filter(it -> !"AlreadyExistsException".equals(it.errorCode())).findFirst();
    if (first.isPresent()) {
      throw refused(what, first.get().errorCode() + ": " + first.get().errorMessage());
    }
  }

  private <T> Optional<T> ifThere(String what, Supplier<T> get) {
    return call(
        what,
        () -> {
          try {
            return Optional.of(get.get());
          } catch (EntityNotFoundException e) {
            return Optional.empty();
          }
        });
  }

  private <T> T call(String what, Supplier<T> step) {
    try {
      return step.get();
    } catch (SdkClientException e) {
      throw Cause.UNREACHABLE.refusal(
          "%s cannot be asked: %s".formatted(address, Failures.root(e)),
          "check the region, the AWS login and the network where the job runs. On a cluster, that"
              + " is the job manager.");
    } catch (GlueException e) {
      String code = e.awsErrorDetails().errorCode();
      // The text of this one quotes the signed request, with the session's token in it.
      boolean quotes = String.valueOf(code).contains("Signature");
      throw refused(what, quotes ? code : code + ": " + e.awsErrorDetails().errorMessage());
    }
  }

  private Refusal refused(String what, String why) {
    return Cause.ACCESS_DENIED.refusal(
        "%s does not %s: %s".formatted(address, what, why.lines().findFirst().orElse("")),
        "check the AWS login, and that IAM and Lake Formation allow it that.");
  }
}
