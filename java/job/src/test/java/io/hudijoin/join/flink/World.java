package io.hudijoin.join.flink;

import io.hudijoin.codec.Json;
import io.hudijoin.description.JobDescription.Server;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.table.data.StringData;

/**
 * Four tables and all their changes. Each has the columns id, a, b, the unique u and the number v.
 * The key is id, but in t3 it is (id, a).
 */
final class World {
  static final List<String> TABLES = List.of("t0", "t1", "t2", "t3");
  static final List<String> COLUMNS = List.of("id", "a", "b", "u", "v");

  private static final String TABLE =
      """
      {"database": "shop", "name": "%s", "key": %s, "uniques": [["u"]], "columns": [
        {"name": "id", %s}, {"name": "a", %3$s}, {"name": "b", %3$s}, {"name": "u", %3$s},
        {"name": "v", "dataType": "int"}]}\
      """;

  /** A delete holds its key alone, as it does in a Hudi commit. */
  record Change(boolean delete, List<Object> key, List<Object> row) {}

  private final boolean text;
  private final int values;
  private final Map<String, List<Change>> logs = new HashMap<>();

  /** With {@code text}, all columns but v are words whose case and trailing space do not count. */
  World(boolean text, int values) {
    this.text = text;
    this.values = values;
    TABLES.forEach(table -> logs.put(table, new ArrayList<>()));
  }

  static boolean equal(Object one, Object other) {
    return one != null
        && other != null
        && one.toString().stripTrailing().equalsIgnoreCase(other.toString().stripTrailing());
  }

  Server server() {
    String type =
        text
            ? "\"dataType\": \"varchar\", \"collation\": \"utf8mb4_general_ci\""
            : "\"dataType\": \"int\"";
    String tables =
        TABLES.stream()
            .map(t -> TABLE.formatted(t, keyWidth(t) == 1 ? "[\"id\"]" : "[\"id\", \"a\"]", type))
            .collect(Collectors.joining(","));
    return Json.parse(
        "{\"id\": \"db\", \"uuid\": \"1-2\", \"tables\": [" + tables + "]}", Server.class);
  }

  List<Change> log(String table) {
    return logs.get(table);
  }

  List<List<Object>> rows(String table, int position) {
    Map<List<Object>, List<Object>> rows = new LinkedHashMap<>();
    for (Change change : log(table).subList(0, position)) {
      rows.compute(change.key, (key, old) -> change.delete ? null : change.row);
    }
    return new ArrayList<>(rows.values());
  }

  /** As MySQL's REPLACE: rows that have its key or its unique value go first. */
  void replace(String table, Object... columns) {
    List<Object> row = Arrays.asList(columns);
    List<Object> key = row.subList(0, keyWidth(table));
    for (List<Object> old : current(table)) {
      boolean clashes =
          equal(old.get(3), row.get(3))
              || IntStream.range(0, key.size()).allMatch(i -> equal(old.get(i), key.get(i)));
      if (clashes && !old.subList(0, key.size()).equals(key)) {
        delete(table, old);
      }
    }
    log(table).add(new Change(false, key, row));
  }

  void change(String table, Random random) {
    List<List<Object>> rows = current(table);
    Object[] row = {
      value(random),
      keyWidth(table) == 2 ? value(random) : orNull(random),
      orNull(random),
      orNull(random),
      random.nextInt(5) == 0 ? null : random.nextInt(9)
    };
    int kind = rows.isEmpty() ? 0 : random.nextInt(6);
    if (kind < 2) {
      replace(table, row);
    } else if (kind == 2) {
      delete(table, rows.get(random.nextInt(rows.size())));
    } else {
      Object[] updated = rows.get(random.nextInt(rows.size())).toArray();
      int column = kind == 3 ? 4 : keyWidth(table) + random.nextInt(4 - keyWidth(table));
      updated[column] = row[column];
      replace(table, updated);
    }
  }

  void clear() {
    TABLES.forEach(table -> current(table).forEach(row -> delete(table, row)));
  }

  private List<List<Object>> current(String table) {
    return rows(table, log(table).size());
  }

  private void delete(String table, List<Object> row) {
    List<Object> key = row.subList(0, keyWidth(table));
    log(table).add(new Change(true, key, Arrays.asList(Arrays.copyOf(key.toArray(), row.size()))));
  }

  private Object orNull(Random random) {
    return random.nextInt(6) == 0 ? null : value(random);
  }

  private Object value(Random random) {
    int value = random.nextInt(values);
    return text
        ? StringData.fromString(
            List.of("k%d", "K%d", "k%d ").get(random.nextInt(3)).formatted(value))
        : value;
  }

  private static int keyWidth(String table) {
    return table.equals("t3") ? 2 : 1;
  }
}
