package io.hudijoin.join.flink;

import io.hudijoin.description.JobDescription.FromMySql;
import io.hudijoin.description.JobDescription.Input;
import io.hudijoin.description.JobDescription.Join;
import io.hudijoin.description.JobDescription.Select;
import io.hudijoin.description.JobDescription.Where;
import io.hudijoin.expression.Expression;
import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A stream over the tables of a {@link World}, and its meaning: nested loops over whole tables.
 *
 * @param names each ends in the name of the table column that it is like
 */
record Query(Input input, List<String> names, Meaning meaning) {
  /** From the rows of each table to the rows of the stream. */
  interface Meaning
      extends Function<Function<String, List<List<Object>>>, List<Map<String, Object>>> {}

  /** Both give a value for NULL, so it matters on which side of an outer join they run. */
  static final Map<String, Function<Object, Object>> FUNCTIONS =
      Map.of(
          "small", value -> value == null || ((Number) value).intValue() < 6,
          "third", value -> value == null ? -1 : ((Number) value).intValue() / 3);

  /** Compiles the name of a function, a space and a column. */
  static Expression compile(String text, List<Column> columns) {
    String[] words = text.split(" ");
    return new Expression(
        text,
        columns.stream().filter(column -> column.name().equals(words[1])).toList(),
        Column.of("result", words[0].equals("small") ? Kind.BOOLEAN : Kind.INT),
        values -> FUNCTIONS.get(words[0]).apply(values[0]));
  }

  /** Its columns are named as in x_id. */
  static Query table(String table, String alias) {
    List<String> names = World.COLUMNS.stream().map(column -> alias + "_" + column).toList();
    List<Select.Item> items = new ArrayList<>();
    names.forEach(name -> items.add(new Select.Item(name, World.COLUMNS.get(items.size()))));
    return new Query(
        new Select(new FromMySql("db", "shop", table), items),
        names,
        tables ->
            tables.apply(table).stream()
                .map(
                    values -> {
                      Map<String, Object> row = new HashMap<>();
                      names.forEach(name -> row.put(name, values.get(row.size())));
                      return row;
                    })
                .toList());
  }

  Query whereSmall(String column) {
    return new Query(
        new Where(input, "small " + column),
        names,
        tables ->
            meaning.apply(tables).stream()
                .filter(row -> (boolean) FUNCTIONS.get("small").apply(row.get(column)))
                .toList());
  }

  Query withThird(String name, String column) {
    return new Query(
        new Select(
            input, List.of(new Select.Item(null, "*"), new Select.Item(name, "third " + column))),
        Stream.concat(names.stream(), Stream.of(name)).toList(),
        tables ->
            meaning.apply(tables).stream()
                .map(row -> merge(row, Map.of(name, FUNCTIONS.get("third").apply(row.get(column)))))
                .toList());
  }

  Query select(List<String> kept) {
    return new Query(
        new Select(input, kept.stream().map(name -> new Select.Item(null, name)).toList()),
        kept,
        meaning);
  }

  /** Takes every column of the right side. */
  Query join(Query right, String how, Map<String, String> on, long ttl, long rightTtl) {
    Map<String, String> take = new LinkedHashMap<>();
    right.names.forEach(name -> take.put(name, name));
    return new Query(
        new Join(input, right.input, how, on, take, null, ttl, rightTtl, "repair"),
        Stream.concat(names.stream(), right.names.stream()).toList(),
        tables -> joined(meaning.apply(tables), right.meaning.apply(tables), how, on));
  }

  private static List<Map<String, Object>> joined(
      List<Map<String, Object>> lefts,
      List<Map<String, Object>> rights,
      String how,
      Map<String, String> on) {
    BiPredicate<Map<String, Object>, Map<String, Object>> match =
        (left, right) ->
            on.keySet().stream().allMatch(c -> World.equal(left.get(c), right.get(on.get(c))));
    List<Map<String, Object>> rows = new ArrayList<>();
    for (Map<String, Object> left : lefts) {
      rights.stream().filter(r -> match.test(left, r)).forEach(r -> rows.add(merge(left, r)));
      if (how.matches("left|full") && rights.stream().noneMatch(r -> match.test(left, r))) {
        rows.add(left);
      }
    }
    if (how.matches("right|full")) {
      rights.stream()
          .filter(r -> lefts.stream().noneMatch(l -> match.test(l, r)))
          .forEach(rows::add);
    }
    return rows;
  }

  static Map<String, Object> merge(Map<String, Object> one, Map<String, Object> other) {
    Map<String, Object> row = new HashMap<>(one);
    row.putAll(other);
    return row;
  }
}
