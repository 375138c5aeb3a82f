package io.hudijoin.catalog;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.avro.Schema;

/** The properties from which Spark takes a table's columns, since Hive's own have no case. */
final class SparkSchema {
  static final String PREFIX = "spark.sql.sources.schema.";

  /** The longest value that an old metastore stores. */
  private static final int PART_LENGTH = 4000;

  private SparkSchema() {}

  /** {@code columns} end with those of the partitions. */
  static Map<String, String> properties(List<Schema.Field> columns, List<String> partitionBy) {
    String json =
        columns.stream()
            .map(SparkSchema::field)
            .collect(Collectors.joining(",", "{\"type\":\"struct\",\"fields\":[", "]}"));
    Map<String, String> properties = new HashMap<>();
    int parts = 0;
    for (int from = 0; from < json.length(); from += PART_LENGTH) {
      String part = json.substring(from, Math.min(json.length(), from + PART_LENGTH));
      properties.put(PREFIX + "part." + parts++, part);
    }
    properties.put(PREFIX + "numParts", Integer.toString(parts));
    for (int i = 0; i < partitionBy.size(); i++) {
      properties.put(PREFIX + "partCol." + i, partitionBy.get(i));
      properties.put(PREFIX + "numPartCols", Integer.toString(partitionBy.size()));
    }
    return properties;
  }

  /** Avro's names need no escaping. */
  private static String field(Schema.Field column) {
    return "{\"name\":\"%s\",\"type\":%s,\"nullable\":%s,\"metadata\":{}}"
        .formatted(column.name(), type(column.schema()), column.schema().isNullable());
  }

  private static String type(Schema nullable) {
    Schema type = HiveTypes.required(nullable);
    if (type.getType() == Schema.Type.ARRAY) {
      Schema element = type.getElementType();
      return "{\"type\":\"array\", \"elementType\":%s,\"containsNull\":%s}"
          .formatted(type(element), element.isNullable());
    }
    String hive = HiveTypes.of(type, false);
    return '"' + Map.of("int", "integer", "bigint", "long").getOrDefault(hive, hive) + '"';
  }
}
