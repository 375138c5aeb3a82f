package io.hudijoin.catalog;

import io.hudijoin.description.JobDescription.Write;
import io.hudijoin.description.catalog.Address;
import io.hudijoin.description.catalog.Registration;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.hudi.sync.Outline;
import io.hudijoin.hudi.sync.OutlineReader;
import io.hudijoin.storage.Location;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.avro.Schema;

/** The entries that a catalog should have for a written table, as Hudi's sync tool makes them. */
record Listing(Write write) {
  static final String READ_OPTIMIZED = "_ro";
  static final String REAL_TIME = "_rt";

  private static final String BASE_FILES = "org.apache.hudi.hadoop.HoodieParquetInputFormat";
  private static final String WITH_LOGS =
      "org.apache.hudi.hadoop.realtime.HoodieParquetRealtimeInputFormat";
  private static final String NULL = "__HIVE_DEFAULT_PARTITION__";

  /** What a name shows of the table. */
  enum View {
    COPY_ON_WRITE,
    READ_OPTIMIZED,
    REAL_TIME
  }

  Registration wish() {
    return write.catalog();
  }

  Address address() {
    return wish().address();
  }

  String database() {
    return Registration.spell(Objects.requireNonNullElse(wish().database(), write.database()));
  }

  String name() {
    return Registration.spell(Objects.requireNonNullElse(wish().table(), write.name()));
  }

  /** Athena and EMR know S3 only as s3://. */
  String location() {
    String url = new Location(write.path()).url();
    return address() instanceof Address.Glue ? url.replaceFirst("^s3a:", "s3:") : url;
  }

  /** By name. */
  Map<String, View> views(boolean copyOnWrite) {
    if (copyOnWrite) {
      return Map.of(name(), View.COPY_ON_WRITE);
    }
    Map<String, View> views = new LinkedHashMap<>();
    Registration.Views asked = wish().views();
    boolean current = asked == Registration.Views.ALL || asked == Registration.Views.RT;
    views.put(name(), current ? View.REAL_TIME : View.READ_OPTIMIZED);
    if (asked == Registration.Views.ALL) {
      views.put(name() + READ_OPTIMIZED, View.READ_OPTIMIZED);
    }
    if (asked == Registration.Views.ALL || asked == Registration.Views.NO_RO_SUFFIX) {
      views.put(name() + REAL_TIME, View.REAL_TIME);
    }
    return views;
  }

  List<Entry> entries(Outline table) {
    List<Entry> entries = new ArrayList<>();
    views(table.copyOnWrite()).forEach((name, view) -> entries.add(entry(name, view, table)));
    return entries;
  }

  /** The location of each, by its values. */
  Map<List<String>, String> partitions(Outline table) {
    Map<List<String>, String> partitions = new HashMap<>();
    for (String folder : table.partitions()) {
      partitions.put(values(folder), location() + "/" + folder);
    }
    return partitions;
  }

  /**
   * Those that a partition's folder, or its name in Hive, spells. Text that reads like Hive's word
   * for NULL stays escaped, or two folders would be one partition.
   */
  static List<String> values(String folder) {
    return Stream.of(folder.split("/"))
        .map(level -> level.substring(level.indexOf('=') + 1))
        .map(
            spelt ->
                OutlineReader.unescape(spelt).equals(NULL) ? spelt : OutlineReader.unescape(spelt))
        .toList();
  }

  /** For an entry under one of its names that is not at its location. */
  Refusal taken(Entry found) {
    return Cause.STORAGE
        .refusal(
            "In %s, %s is %s, and table %s is at %s."
                .formatted(
                    address(),
                    found,
                    found.location().isEmpty() ? "a view" : "at " + found.location(),
                    write.name(),
                    location()),
            "drop or rename %s there, or register the table under another database or name."
                .formatted(found))
        .about(write.name());
  }

  private Entry entry(String name, View view, Outline table) {
    List<Schema.Field> data = new ArrayList<>(table.columns());
    data.removeIf(column -> table.partitionBy().contains(column.name()));
    List<Schema.Field> keys =
        table.partitionBy().stream()
            .flatMap(key -> table.columns().stream().filter(it -> it.name().equals(key)))
            .toList();
    Map<String, String> serde = new HashMap<>(wish().serdeProperties());
    serde.put("path", location());
    serde.put("hoodie.query.as.ro.table", Boolean.toString(view == View.READ_OPTIMIZED));
    serde.put("serialization.format", "1");
    Map<String, String> properties = new HashMap<>(wish().properties());
    properties.put("EXTERNAL", "TRUE");
    properties.put("spark.sql.sources.provider", "hudi");
    List<Schema.Field> all = Stream.concat(data.stream(), keys.stream()).toList();
    properties.putAll(SparkSchema.properties(all, table.partitionBy()));
    properties.putAll(table.stamps());
    String format = view == View.REAL_TIME ? WITH_LOGS : BASE_FILES;
    return new Entry(
        database(), name, location(), fields(data), fields(keys), format, serde, properties);
  }

  private List<Entry.Field> fields(List<Schema.Field> columns) {
    return columns.stream()
        .map(
            column ->
                new Entry.Field(
                    column.name().toLowerCase(Locale.ROOT),
                    HiveTypes.of(column.schema(), wish().timestampsAsNumbers()),
                    ""))
        .toList();
  }
}
