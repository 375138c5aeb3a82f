package io.hudijoin.catalog;

import io.hudijoin.description.catalog.Address;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Failures;
import io.hudijoin.error.Refusal;
import io.hudijoin.shaded.hive.AddPartitionsRequest;
import io.hudijoin.shaded.hive.AlreadyExistsException;
import io.hudijoin.shaded.hive.Database;
import io.hudijoin.shaded.hive.EnvironmentContext;
import io.hudijoin.shaded.hive.FieldSchema;
import io.hudijoin.shaded.hive.GetTableRequest;
import io.hudijoin.shaded.hive.InvalidOperationException;
import io.hudijoin.shaded.hive.NoSuchObjectException;
import io.hudijoin.shaded.hive.Partition;
import io.hudijoin.shaded.hive.SerDeInfo;
import io.hudijoin.shaded.hive.StorageDescriptor;
import io.hudijoin.shaded.hive.Table;
import io.hudijoin.shaded.hive.ThriftHiveMetastore;
import io.hudijoin.shaded.thrift.TConfiguration;
import io.hudijoin.shaded.thrift.TException;
import io.hudijoin.shaded.thrift.protocol.TBinaryProtocol;
import io.hudijoin.shaded.thrift.transport.TSocket;
import io.hudijoin.shaded.thrift.transport.TTransportException;
import java.net.URI;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.commons.io.function.Uncheck;
import org.apache.flink.util.function.SupplierWithException;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * A Hive metastore, through its Thrift client. Every call is one that Hive 2.3 to 4 have, and
 * java/hive/pom.xml lists it.
 */
final class HiveClient implements Client {
  /** The first call asks for no work, so a metastore that hangs is soon known. */
  private static final int GREETING_MILLIS = 5_000;

  /** A new column of a table with many partitions takes long. */
  private static final int CALL_MILLIS = 120_000;

  private final Address.Hive address;
  private final String user = Uncheck.get(UserGroupInformation::getCurrentUser).getShortUserName();
  private TSocket socket;
  private ThriftHiveMetastore.Client metastore;

  HiveClient(Address.Hive address) {
    this.address = address;
    TException last = null;
    for (String uri : address.uri().split(",")) {
      try {
        connect(URI.create(uri));
        return;
      } catch (TException e) {
        close();
        last = e;
      }
    }
    throw away(last);
  }

  private void connect(URI uri) throws TException {
    // Not getHost(), which knows no name with an underscore, as containers have them.
    int colon = uri.getAuthority().lastIndexOf(':');
    socket =
        new TSocket(
            new TConfiguration(),
            uri.getAuthority().substring(0, colon),
            Integer.parseInt(uri.getAuthority().substring(colon + 1)),
            GREETING_MILLIS);
    socket.open();
    metastore = new ThriftHiveMetastore.Client(new TBinaryProtocol(socket));
    metastore.set_ugi(user, List.of());
    socket.setSocketTimeout(CALL_MILLIS);
  }

  @Override
  public boolean hasDatabase(String name) {
    return call("show the database " + name, () -> ifThere(() -> metastore.get_database(name)))
        .isPresent();
  }

  @Override
  public void createDatabase(String name) {
    run(
        "create the database " + name,
        () -> {
          try {
            metastore.create_database(new Database(name, "Created by hudijoin", null, null));
          } catch (AlreadyExistsException anotherWasQuicker) {
            return;
          }
        });
  }

  @Override
  public Optional<Entry> find(String database, String name) {
    return call("show " + database + "." + name, () -> ifThere(() -> table(database, name)))
        .map(HiveClient::entry);
  }

  @Override
  public void create(Entry entry) {
    Table table = new Table();
    table.setDbName(entry.database());
    table.setTableName(entry.name());
    table.setOwner(user);
    table.setPartitionKeys(schemas(entry.partitionKeys()));
    run("create " + entry, () -> metastore.create_table(describe(table, entry)));
  }

  /** By default Hive refuses a change that moves a column, or gives it a narrower type. */
  @Override
  public boolean alter(Entry entry) {
    return call(
        "alter " + entry,
        () -> {
          Table table = table(entry.database(), entry.name());
          List<Entry.Field> had = entry(table).columns();
          var cascade = new EnvironmentContext(Map.of("CASCADE", "true"));
          try {
            metastore.alter_table_with_environment_context(
                entry.database(), entry.name(), describe(table, entry), cascade);
            return true;
          } catch (InvalidOperationException notAllowed) {
            // A right that is lacking comes as this exception too.
            if (Collections.indexOfSubList(entry.columns(), had) == 0) {
              throw notAllowed;
            }
            return false;
          }
        });
  }

  @Override
  public void drop(Entry entry) {
    run("drop " + entry, () -> metastore.drop_table(entry.database(), entry.name(), false));
  }

  @Override
  public Set<List<String>> partitions(Entry entry) {
    return call(
            "list the partitions of " + entry,
            () -> metastore.get_partition_names(entry.database(), entry.name(), (short) -1))
        .stream()
        .map(Listing::values)
        .collect(Collectors.toSet());
  }

  @Override
  public void addPartitions(Entry entry, Map<List<String>, String> partitions) {
    List<Partition> added = new ArrayList<>();
    partitions.forEach(
        (values, location) ->
            added.add(
                new Partition(
                    values, entry.database(), entry.name(), 0, 0, storage(entry, location), null)));
    var request = new AddPartitionsRequest(entry.database(), entry.name(), added, true);
    request.setNeedResult(false);
    run("add partitions to " + entry, () -> metastore.add_partitions_req(request));
  }

  @Override
  public void dropPartition(Entry entry, List<String> values) {
    run(
        "drop a partition of " + entry,
        () -> metastore.drop_partition(entry.database(), entry.name(), values, false));
  }

  @Override
  public void close() {
    if (socket != null) {
      socket.close();
    }
  }

  private Table table(String database, String name) throws TException {
    return metastore.get_table_req(new GetTableRequest(database, name)).getTable();
  }

  private static Entry entry(Table table) {
    StorageDescriptor storage = table.isSetSd() ? table.getSd() : new StorageDescriptor();
    return new Entry(
        table.getDbName(),
        table.getTableName(),
        storage.getLocation(),
        fields(storage.getCols()),
        fields(table.getPartitionKeys()),
        storage.getInputFormat(),
        storage.isSetSerdeInfo() ? storage.getSerdeInfo().getParameters() : null,
        table.getParameters());
  }

  private static Table describe(Table table, Entry entry) {
    table.setTableType(Entry.TYPE);
    table.setSd(storage(entry, entry.location()));
    table.setParameters(new HashMap<>(entry.properties()));
    return table;
  }

  private static StorageDescriptor storage(Entry entry, String location) {
    StorageDescriptor storage = new StorageDescriptor();
    storage.setCols(schemas(entry.columns()));
    storage.setLocation(location);
    storage.setInputFormat(entry.inputFormat());
    storage.setOutputFormat(Entry.OUTPUT_FORMAT);
    storage.setSerdeInfo(new SerDeInfo(null, Entry.SERDE, entry.serdeProperties()));
    return storage;
  }

  private static List<FieldSchema> schemas(List<Entry.Field> fields) {
    return fields.stream().map(it -> new FieldSchema(it.name(), it.type(), it.comment())).toList();
  }

  private static List<Entry.Field> fields(List<FieldSchema> schemas) {
    return Optional.ofNullable(schemas).orElse(List.of()).stream()
        .map(it -> new Entry.Field(it.getName(), it.getType(), it.getComment()))
        .toList();
  }

  private static <T> Optional<T> ifThere(SupplierWithException<T, TException> get)
      throws TException {
    try {
      return Optional.of(get.get());
    } catch (NoSuchObjectException e) {
      return Optional.empty();
    }
  }

  private interface Step {
    void run() throws TException;
  }

  private void run(String what, Step step) {
    call(
        what,
        () -> {
          step.run();
          return null;
        });
  }

  private <T> T call(String what, SupplierWithException<T, TException> step) {
    try {
      return step.get();
    } catch (TTransportException e) {
      throw away(e);
    } catch (TException e) {
      throw Cause.ACCESS_DENIED.refusal(
          "The metastore %s does not %s: %s".formatted(address.uri(), what, Failures.root(e)),
          "see the metastore's log. The user %s must be allowed that, and the metastore must reach the table's folder."
              .formatted(user));
    }
  }

  private Refusal away(TException cause) {
    return Cause.UNREACHABLE.refusal(
        "The metastore %s does not answer: %s".formatted(address.uri(), Failures.root(cause)),
        "check its address, and that it runs and takes Thrift without Kerberos or TLS.");
  }
}
