package io.hudijoin.hudi.read;

import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.hudi.TableClient;
import io.hudijoin.hudi.TableInfo;
import io.hudijoin.hudi.TableLayout;
import io.hudijoin.hudi.rows.AvroRows;
import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import io.hudijoin.row.Schema;
import io.hudijoin.storage.Location;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.hudi.common.model.HoodieTableType;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.TableSchemaResolver;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.table.timeline.TimelineUtils;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.exception.HoodieIOException;
import org.apache.hudi.exception.TableNotFoundException;

/** Describes a table that another tool writes, or refuses it. */
public final class ExternalTable {
  private static final String EXACT = "utf8mb4_0900_bin";

  private static final Duration PATIENCE = Duration.ofSeconds(10);
  private static final Duration POLL = Duration.ofMillis(20);

  private ExternalTable() {}

  /** Lists the timeline. An older Hudi makes a commit's file first, and fills it a moment later. */
  static HoodieTimeline reload(HoodieTableMetaClient meta) {
    for (long start = System.nanoTime(); ; LockSupport.parkNanos(POLL.toNanos())) {
      HoodieTimeline all = meta.reloadActiveTimeline();
      Option<HoodieInstant> last = all.getCommitsTimeline().filterCompletedInstants().lastInstant();
      if (last.isEmpty()
          || isWritten(all, last.get())
          || System.nanoTime() - start > PATIENCE.toNanos()) {
        return all;
      }
    }
  }

  private static boolean isWritten(HoodieTimeline timeline, HoodieInstant write) {
    try {
      return !timeline.isEmpty(write) && TimelineUtils.getCommitMetadata(write, timeline) != null;
    } catch (IOException | HoodieIOException unfinished) {
      return false;
    }
  }

  /** Empty if there is no Hudi table. A table that names no key gets none. */
  public static Optional<TableInfo> describe(String path) {
    // Hudi would try for five seconds before it said so.
    if (!new Location(path).resolve(".hoodie").exists()) {
      return Optional.empty();
    }
    HoodieTableMetaClient meta;
    try {
      meta = TableClient.meta(path);
    } catch (TableNotFoundException none) {
      return Optional.empty();
    }
    reload(meta);
    HoodieTableConfig config = meta.getTableConfig();
    if (config.shouldDropPartitionColumns() || config.getBootstrapBasePath().isPresent()) {
      throw unreadable(path, "is bootstrapped, or leaves its partition columns out of its files");
    }
    List<Column> columns =
        schema(meta).toAvroSchema().getFields().stream()
            .filter(field -> !field.name().startsWith("_hoodie_"))
            .map(field -> column(field, path))
            .toList();
    List<String> names = columns.stream().map(Column::name).toList();
    List<String> key = List.of(config.getRecordKeyFields().orElse(new String[0]));
    return Optional.of(
        new TableInfo(
            UUID.nameUUIDFromBytes(path.getBytes(StandardCharsets.UTF_8)).toString(),
            null,
            null,
            config.getDatabaseName(),
            config.getTableName(),
            1,
            new Schema(columns, names.containsAll(key) ? key : List.of()),
            new TableLayout(config.getTableType() == HoodieTableType.COPY_ON_WRITE, List.of())));
  }

  /** That of its last commit, with Hudi's own columns. */
  static HoodieSchema schema(HoodieTableMetaClient meta) {
    TableSchemaResolver resolver = new TableSchemaResolver(meta);
    String path = meta.getBasePath().toString();
    if (resolver.getTableInternalSchemaFromCommitMetadata().isPresent()) {
      throw unreadable(path, "uses schema-on-read, under which its files name columns differently");
    }
    boolean withOwnColumns = meta.getTableConfig().populateMetaFields();
    Option<HoodieSchema> schema = resolver.getTableSchemaIfPresent(withOwnColumns);
    if (schema.isEmpty()) {
      String found = "The table " + path + " has no commit, and so no columns yet.";
      throw Cause.TABLE_MISSING.refusal(found, "write to it first.").about(path);
    }
    return schema.get();
  }

  static Column column(org.apache.avro.Schema.Field field, String path) {
    org.apache.avro.Schema type = AvroRows.required(field.schema());
    return type.getType() == org.apache.avro.Schema.Type.ARRAY
        ? Column.arrayOf(plain(field, AvroRows.required(type.getElementType()), path))
        : plain(field, type, path);
  }

  private static Column plain(
      org.apache.avro.Schema.Field field, org.apache.avro.Schema type, String path) {
    LogicalType logical = type.getLogicalType();
    if (logical instanceof LogicalTypes.Decimal decimal
        && decimal.getPrecision() <= DecimalType.MAX_PRECISION) {
      return new Column(
          field.name(), Kind.DECIMAL, decimal.getPrecision(), decimal.getScale(), null);
    }
    String name = logical == null ? type.getType().getName() : logical.getName();
    Kind kind =
        switch (name) {
          case "boolean" -> Kind.BOOLEAN;
          case "int" -> Kind.INT;
          case "long" -> Kind.BIGINT;
          case "float" -> Kind.FLOAT;
          case "double" -> Kind.DOUBLE;
          case "string", "enum" -> Kind.STRING;
          case "bytes", "fixed" -> Kind.BYTES;
          case "date" -> Kind.DATE;
          case "time-millis", "time-micros" -> Kind.TIME;
          case "timestamp-millis", "timestamp-micros" -> Kind.TIMESTAMP;
          case "local-timestamp-millis", "local-timestamp-micros" -> Kind.DATETIME;
          default ->
              throw unreadable(path, "has the column %s of type %s".formatted(field.name(), name));
        };
    return Column.of(field.name(), kind).collated(kind == Kind.STRING ? EXACT : null);
  }

  private static Refusal unreadable(String path, String why) {
    return Cause.INVALID_JOB
        .refusal(
            "The table %s %s. hudijoin cannot read that.".formatted(path, why),
            "copy the columns that you need into a plain table, with the tool that writes it.")
        .about(path);
  }
}
