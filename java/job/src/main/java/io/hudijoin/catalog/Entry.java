package io.hudijoin.catalog;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A table as a catalog has it, in the terms that Hive and Glue share.
 *
 * @param location empty for a view
 * @param columns without the partition keys
 */
record Entry(
    String database,
    String name,
    String location,
    List<Field> columns,
    List<Field> partitionKeys,
    String inputFormat,
    Map<String, String> serdeProperties,
    Map<String, String> properties) {
  static final String TYPE = "EXTERNAL_TABLE";
  static final String OUTPUT_FORMAT =
      "org.apache.hadoop.hive.ql.io.parquet.MapredParquetOutputFormat";
  static final String SERDE = "org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe";

  private static final Pattern URL = Pattern.compile("(?s)(?:(\\w+):)?(?://([^/]*))?(.*?)/*");

  /** A column, with its type in Hive's words. */
  record Field(String name, String type, String comment) {
    Field {
      comment = Objects.requireNonNullElse(comment, "");
    }
  }

  /** A catalog leaves out what a view, or a table of another format, does not have. */
  Entry {
    location = Objects.requireNonNullElse(location, "");
    inputFormat = Objects.requireNonNullElse(inputFormat, "");
    serdeProperties = Objects.requireNonNullElse(serdeProperties, Map.of());
    properties = Objects.requireNonNullElse(properties, Map.of());
  }

  /** A metastore respells a location, and fills in its own name node if none is given. */
  boolean isAt(String folder) {
    Matcher own = parts(location);
    Matcher other = parts(folder);
    String ownHost = Objects.toString(own.group(2), "");
    String otherHost = Objects.toString(other.group(2), "");
    return scheme(own).equals(scheme(other))
        && (ownHost.isEmpty() || otherHost.isEmpty() || ownHost.equalsIgnoreCase(otherHost))
        && own.group(3).equals(other.group(3));
  }

  /** This entry, with the comments and the properties that others have given to the one found. */
  Entry over(Entry found) {
    Map<String, String> serde = new HashMap<>(found.serdeProperties);
    serde.putAll(serdeProperties);
    Map<String, String> all = new HashMap<>(found.properties);
    all.keySet().removeIf(key -> key.startsWith(SparkSchema.PREFIX));
    all.putAll(properties);
    return new Entry(
        database,
        name,
        found.location,
        commented(columns, found.columns),
        commented(partitionKeys, found.partitionKeys),
        inputFormat,
        serde,
        all);
  }

  /** No catalog changes a table's partition keys, and Hive leaves partitions in their format. */
  boolean canBecome(Entry next) {
    return partitionKeys.equals(next.partitionKeys)
        && (partitionKeys.isEmpty() || inputFormat.equals(next.inputFormat));
  }

  @Override
  public String toString() {
    return database + "." + name;
  }

  private static List<Field> commented(List<Field> fields, List<Field> earlier) {
    Map<String, String> comments = new HashMap<>();
    earlier.forEach(field -> comments.put(field.name, field.comment));
    return fields.stream().map(it -> new Field(it.name, it.type, comments.get(it.name))).toList();
  }

  private static Matcher parts(String url) {
    Matcher parts = URL.matcher(url);
    parts.matches();
    return parts;
  }

  private static String scheme(Matcher parts) {
    return Objects.toString(parts.group(1), "").replaceFirst("^s3[an]$", "s3");
  }
}
