package io.hudijoin.join.flink;

import io.hudijoin.description.Group;
import io.hudijoin.description.JobDescription.Select;
import io.hudijoin.description.Latest;
import io.hudijoin.description.Union;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;

/** Groups, latest rows and unions of a {@link Query}, with their meanings from scratch. */
final class Groups {
  /** As MySQL sorts the values of a {@link World}. */
  private static final Comparator<Object> ORDER =
      Comparator.nullsFirst(Comparator.comparing(Groups::folded));

  private static final Comparator<Object> BYTES =
      Comparator.nullsFirst(Comparator.comparing(Object::toString));

  /** An aggregate's text, and its value for a group's rows. */
  record Call(String text, Function<List<Map<String, Object>>, Object> value) {}

  private Groups() {}

  static Call count() {
    return new Call("count(*)", List::size);
  }

  static Call countDistinct(String column) {
    return new Call(
        "count(DISTINCT " + column + ")",
        rows -> values(rows, column).map(Groups::folded).distinct().count());
  }

  static Call sum(String column) {
    return new Call("sum(" + column + ")", rows -> sum(values(rows, column)));
  }

  static Call sumDistinct(String column, String ifSmall) {
    return new Call(
        "sum(DISTINCT %s) FILTER (WHERE small %s)".formatted(column, ifSmall),
        rows -> {
          var counted =
              rows.stream()
                  .filter(row -> (boolean) Query.FUNCTIONS.get("small").apply(row.get(ifSmall)));
          return sum(values(counted.toList(), column).distinct());
        });
  }

  static Call extreme(String column, boolean max) {
    Comparator<Object> order = (max ? ORDER.reversed() : ORDER).thenComparing(BYTES);
    return new Call(
        (max ? "max(" : "min(") + column + ")",
        rows -> values(rows, column).min(order).orElse(null));
  }

  static Call list(String number, String by) {
    return new Call(
        "array_agg(%s ORDER BY %s DESC, %1$s)".formatted(number, by),
        rows ->
            rows.stream()
                .sorted(by(List.of(by), ORDER).reversed().thenComparing(by(List.of(number), ORDER)))
                .map(row -> row.get(number))
                .toList());
  }

  static Call listDistinct(String column) {
    return new Call(
        "array_agg(DISTINCT " + column + ")",
        rows -> {
          Set<Object> kept = new TreeSet<>(ORDER);
          rows.stream().map(row -> row.get(column)).sorted(BYTES).forEach(kept::add);
          return new ArrayList<>(kept);
        });
  }

  static Query group(Query input, List<String> by, Map<String, Call> calls) {
    List<Select.Item> items = new ArrayList<>();
    calls.forEach((name, call) -> items.add(new Select.Item(name, call.text)));
    return new Query(
        new Group(input.input(), by, items, null),
        Stream.concat(by.stream(), calls.keySet().stream()).toList(),
        each(
            input,
            by,
            rows -> {
              Map<String, Object> row = new HashMap<>(Collections.min(rows, by(by, BYTES)));
              row.keySet().retainAll(by);
              calls.forEach((name, call) -> row.put(name, call.value.apply(rows)));
              return row;
            }));
  }

  /** {@code key} has the columns that decide a tie, which the stream knows by itself. */
  static Query latest(
      Query input, List<String> by, List<String> order, List<String> key, boolean descending) {
    var ascending = by(order, ORDER).thenComparing(by(key, ORDER));
    return new Query(
        new Latest(input.input(), by, order, Collections.nCopies(order.size(), descending), null),
        input.names(),
        each(
            input,
            by,
            rows -> Collections.min(rows, descending ? ascending.reversed() : ascending)));
  }

  static Query union(String column, Query one, Query other) {
    Map<String, Query> branches = new TreeMap<>(Map.of("one", one, "other", other));
    return new Query(
        new Union(column, new TreeMap<>(Map.of("one", one.input(), "other", other.input()))),
        Stream.concat(Stream.of(column), one.names().stream()).toList(),
        tables ->
            branches.keySet().stream()
                .flatMap(
                    name ->
                        branches.get(name).meaning().apply(tables).stream()
                            .map(row -> Query.merge(row, Map.of(column, name))))
                .toList());
  }

  private static Query.Meaning each(
      Query input, List<String> by, Function<List<Map<String, Object>>, Map<String, Object>> row) {
    return tables -> {
      Map<Map<String, Object>, List<Map<String, Object>>> groups = new TreeMap<>(by(by, ORDER));
      input
          .meaning()
          .apply(tables)
          .forEach(it -> groups.computeIfAbsent(it, any -> new ArrayList<>()).add(it));
      return groups.values().stream().map(row).toList();
    };
  }

  private static Comparator<Map<String, Object>> by(
      List<String> columns, Comparator<Object> order) {
    Comparator<Map<String, Object>> all = (one, other) -> 0;
    for (String column : columns) {
      all = all.thenComparing(row -> row.get(column), order);
    }
    return all;
  }

  private static Stream<Object> values(List<Map<String, Object>> rows, String column) {
    return rows.stream().map(row -> row.get(column)).filter(Objects::nonNull);
  }

  private static Long sum(Stream<Object> numbers) {
    return numbers.map(it -> ((Number) it).longValue()).reduce(Long::sum).orElse(null);
  }

  private static String folded(Object value) {
    return value instanceof Number number
        ? Long.toString(2_000_000_000_000L + number.longValue())
        : value.toString().stripTrailing().toUpperCase(Locale.ROOT);
  }
}
