package io.hudijoin.deployment;

import io.hudijoin.codec.Json;
import io.hudijoin.description.JobDescription;
import io.hudijoin.description.JobDescription.FromHudi;
import io.hudijoin.description.JobDescription.FromMySql;
import io.hudijoin.description.JobDescription.Input;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The definitions of MySQL tables whose key is id, and the description of a job over them. */
final class Shop {
  private final Path folder;
  private final Map<String, String> tables = new LinkedHashMap<>();
  private final Map<String, Input> writes = new LinkedHashMap<>();

  Shop(Path folder) {
    this.folder = folder;
  }

  /** As in "id int, code varchar unique". */
  Shop define(String table, String columns) {
    tables.put(table, columns);
    return this;
  }

  Shop write(String table, Input input) {
    writes.put(table, input);
    return this;
  }

  static Input mysql(String table) {
    return new FromMySql("mysql-1", "shop", table);
  }

  Input read(String table) {
    return new FromHudi(folder.resolve(table).toString());
  }

  JobDescription describe(String job) {
    Map<String, Object> server =
        Map.of(
            "id", "mysql-1",
            "uuid", "1-2",
            "tables", tables.keySet().stream().map(this::table).toList());
    Map<String, Object> description =
        Map.of(
            "version", 1,
            "name", job,
            "state", folder.resolve("state").resolve(job).toString(),
            "parallelism", 1,
            "options", Map.of(),
            "servers", List.of(server),
            "writes", writes.keySet().stream().map(this::written).toList(),
            "estimatedRows", Map.of());
    return JobDescription.parse(Json.print(description));
  }

  private Map<String, Object> table(String name) {
    List<Map<String, Object>> columns = new ArrayList<>();
    List<List<String>> uniques = new ArrayList<>();
    for (String column : tables.get(name).split(", ")) {
      String[] words = column.split(" ");
      columns.add(
          words[1].matches("varchar|text")
              ? Map.of("name", words[0], "dataType", words[1], "collation", "utf8mb4_bin")
              : Map.of("name", words[0], "dataType", words[1]));
      if (column.endsWith(" unique")) {
        uniques.add(List.of(words[0]));
      }
    }
    return Map.of(
        "database", "shop",
        "name", name,
        "key",
            columns.stream()
                .map(each -> (String) each.get("name"))
                .filter("id"::equalsIgnoreCase)
                .toList(),
        "columns", columns,
        "uniques", uniques);
  }

  private Map<String, Object> written(String name) {
    return Map.of(
        "name", name,
        "database", "shop",
        "path", folder.resolve(name).toString(),
        "input", Json.parse(Json.print(writes.get(name)), Map.class),
        "partitionBy", List.of(),
        "buckets", 1,
        "options", Map.of());
  }
}
