package io.hudijoin.sql.query;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;
import static org.apache.flink.table.utils.EncodingUtils.escapeIdentifier;

import io.hudijoin.description.Declaration;
import io.hudijoin.description.JobDescription;
import io.hudijoin.description.JobDescription.Input;
import io.hudijoin.description.JobDescription.Select;
import io.hudijoin.description.JobDescription.Where;
import io.hudijoin.sql.query.Relation.Compute;
import io.hudijoin.sql.query.Relation.Filter;
import io.hudijoin.sql.query.Relation.Join;
import io.hudijoin.sql.query.Relation.Scan;
import io.hudijoin.sql.query.Value.Field;
import io.hudijoin.sql.script.Script;
import io.hudijoin.sql.script.ScriptError;
import io.hudijoin.sql.script.Settings;
import io.hudijoin.sql.table.HudiConnector;
import io.hudijoin.sql.table.KafkaConnector;
import io.hudijoin.sql.table.MySqlConnector;
import io.hudijoin.sql.table.Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Describes the relation of one INSERT by joins, selects and wheres, with the table that gives the
 * sink its key on the far left. Among fields, null stands for an expression.
 */
final class InputBuilder {
  private static final Pattern LITERAL_OR_NAME = Pattern.compile("'[^']*'|(?:`[^`]*`)+");

  private final Script script;
  private final Settings.ForInsert settings;
  private final QueryResolver resolver;
  private final List<Field> key;
  private final Value ordering;

  /** The tables that have been read, from left to right. */
  final List<Declaration.Table> sources = new ArrayList<>();

  /** Whether the sink's ordering column has been of use. */
  boolean ordered;

  /**
   * @param key what fills each column of the sink's key
   * @param ordering what fills the sink's ordering column, or null if it has none
   */
  InputBuilder(
      Script script,
      Settings.ForInsert settings,
      QueryResolver resolver,
      List<Field> key,
      Value ordering) {
    this.script = script;
    this.settings = settings;
    this.resolver = resolver;
    this.key = key;
    this.ordering = ordering;
  }

  /**
   * @param unique the fields on which the result should be unique
   * @param drives whether it is on the left of every join above it
   */
  Input build(Relation relation, Set<Field> unique, boolean drives) {
    if (relation instanceof Scan scan) {
      return scan(scan, null);
    } else if (relation instanceof Join join) {
      return join(join, unique, drives);
    } else if (relation instanceof Compute compute) {
      Input input = build(compute.input(), unique, drives);
      for (Map.Entry<Field, Value> each : compute.values().entrySet()) {
        input = with(input, each.getKey(), each.getValue());
      }
      return input;
    }
    Filter filter = (Filter) relation;
    if (filter.input() instanceof Scan scan && KafkaConnector.onlyAppends(scan.table())) {
      return scan(scan, overColumns(condition(filter), scan));
    }
    Input input = build(filter.input(), unique, drives);
    requireRows(filter);
    int line = filter.conditions().get(0).line();
    return new Where(input, script.check(line, "text", condition(filter), "where()"));
  }

  Select.Item item(String name, Value value, int line) {
    String text = value.field() == null ? text(value) : value.field().name();
    return new Select.Item(name, script.check(line, "text", text, "select()"));
  }

  void requireUtc(int line) {
    if (settings.zone() == null) {
      script.notice(line, "Times are converted in UTC, and not in the time zone of this machine.");
    } else if (settings.hasOtherZone()) {
      throw new ScriptError(
          line,
          "A value depends on 'table.local-time-zone', which is %s. Expressions are evaluated in UTC."
              .formatted(settings.zone()),
          "SET it to 'UTC', and convert with CONVERT_TZ(text, 'UTC', zone).");
    }
  }

  /** The expression, if it means here what it means in Flink. */
  private String text(Value value) {
    for (Field read : value.reads()) {
      if (read.type().startsWith("TIME(")) {
        throw new ScriptError(
            value.line(),
            "An expression reads " + read.name() + ", a TIME, which is kept as microseconds.",
            "select it as it is.");
      }
    }
    if (value.zoned()) {
      requireUtc(value.line());
    }
    return value.text();
  }

  private String condition(Filter filter) {
    return filter.conditions().stream().map(this::text).collect(joining(" AND "));
  }

  private Input with(Input input, Field field, Value value) {
    Select.Item all = new Select.Item(null, "*");
    return new Select(input, List.of(all, item(field.name(), value, value.line())));
  }

  /** {@code only} is a condition on a topic's records, or null. */
  private Input scan(Scan scan, String only) {
    Table table = scan.table();
    String connector = table.connector();
    Input source =
        switch (connector) {
          case "mysql-cdc" -> MySqlConnector.read(table, sources);
          case "hudi" -> new HudiConnector(table).read(sources);
          case "kafka", "upsert-kafka" ->
              new KafkaConnector(table).read(topicKey(scan), topicOrdering(scan), only, sources);
          default ->
              throw new ScriptError(
                  scan.line(),
                  table + " has the connector '" + connector + "', which cannot be read.",
                  "use 'mysql-cdc', 'kafka', 'upsert-kafka' or 'hudi'.");
        };
    if (scan.columns().isEmpty()) {
      throw new ScriptError(table.line(), table + " has no columns.", "list them.");
    }
    List<Select.Item> items = new ArrayList<>();
    for (Field field : scan.columns().keySet()) {
      String column = scan.columns().get(field);
      // MySQL's BOOLEAN is a TINYINT.
      boolean cast = connector.equals("mysql-cdc") && field.type().equals("BOOLEAN");
      String text = cast ? "CAST(" + escapeIdentifier(column) + " AS BOOLEAN)" : column;
      items.add(new Select.Item(field.name(), text));
    }
    return new Select(source, items);
  }

  /** A text with the table's own names for the scan's fields. What is in 'quotes' stays. */
  private static String overColumns(String text, Scan scan) {
    Map<String, String> names = new HashMap<>();
    scan.columns()
        .forEach((field, it) -> names.put(escapeIdentifier(field.name()), escapeIdentifier(it)));
    return LITERAL_OR_NAME
        .matcher(text)
        .replaceAll(it -> Matcher.quoteReplacement(names.getOrDefault(it.group(), it.group())));
  }

  private List<String> topicKey(Scan scan) {
    if (!scan.table().key().isEmpty()) {
      return scan.table().key();
    } else if (!scan.fields().containsAll(key)) {
      throw new ScriptError(
          scan.line(),
          scan.table()
              + " has no key, and the key of the table that is written is not made of its columns"
              + " as they are.",
          "declare a PRIMARY KEY on it.");
    }
    return key.stream().map(scan.columns()::get).toList();
  }

  private String topicOrdering(Scan scan) {
    if (ordering == null
        || ordering.reads().isEmpty()
        || !scan.fields().containsAll(key)
        || !scan.fields().containsAll(ordering.reads())) {
      return null;
    } else if (ordering.field() == null) {
      throw new ScriptError(
          ordering.line(),
          "The column that orders the versions of a key is computed, and only a column of the topic"
              + " can.",
          "name one that is selected as it is in 'precombine.field', or 'no_precombine'.");
    }
    ordered = true;
    return scan.columns().get(ordering.field());
  }

  /** Flink passes over a record that fails a filter. Here it would delete its key's row. */
  private void requireRows(Filter filter) {
    Set<Field> reads = new HashSet<>();
    filter.conditions().forEach(condition -> reads.addAll(condition.reads()));
    reads.removeAll(key);
    for (Scan scan : filter.all(Scan.class)) {
      if (KafkaConnector.onlyAppends(scan.table())
          && scan.fields().stream().anyMatch(reads::contains)) {
        throw new ScriptError(
            filter.conditions().get(0).line(),
            "A condition filters the records of %s after a join. Flink would pass over one that fails it, and here it would delete its key's row."
                .formatted(scan.table().name()),
            "if the newest record of a key is to decide, declare that PRIMARY KEY on the Kafka"
                + " table.");
      }
    }
  }

  private Input join(Join given, Set<Field> unique, boolean drives) {
    boolean swap = given.how().equals("inner") && given.right().fields().containsAll(unique);
    Join join = swap ? given.swapped() : given;
    boolean keyed = join.left().fields().containsAll(unique);
    Input left = build(join.left(), keyed ? unique : compared(join, 0), drives);
    Input right = build(join.right(), compared(join, 1), false);
    Map<String, String> on = new LinkedHashMap<>();
    for (Value equality : join.on()) {
      Field one = equality.sides().get(0).field();
      // A left column that is compared twice needs a second name.
      if (one == null || on.containsKey(one.name())) {
        one = resolver.newField("join.left", "");
        left = with(left, one, equality.sides().get(0));
      }
      Field other = equality.sides().get(1).field();
      if (other == null) {
        other = resolver.newField("join.right", "");
        right = with(right, other, equality.sides().get(1));
      }
      on.put(one.name(), other.name());
    }
    String collate = settings.collate();
    if (collate != null) {
      script.check(join.line(), "text", collate, "collate");
    } else if (join.on().stream().anyMatch(InputBuilder::mayCompareText)) {
      script.notice(
          join.on().get(0).line(),
          "Text in this join compares as in MySQL, where 'a' may equal 'A'. For Flink's byte"
              + " equality, SET 'hudijoin.collate' = 'binary'.");
    }
    Map<String, String> take = new LinkedHashMap<>();
    join.right().fields().forEach(field -> take.put(field.name(), field.name()));
    long leftTtl = leftTtl(join, drives);
    long rightTtl = join.rightTtl() == null ? 0 : join.rightTtl();
    if (leftTtl > 0 || rightTtl > 0) {
      String text = "A row whose state has passed its TTL is still joined, unlike in Flink.";
      script.notice(join.line(), text);
    }
    return new JobDescription.Join(
        left, right, join.how(), on, take, collate, leftTtl, rightTtl, settings.onStale());
  }

  private long leftTtl(Join join, boolean drives) {
    // The later joins of a chain have the TTL of its first.
    boolean first = drives && join.left().all(Join.class).isEmpty();
    if (join.leftTtl() == null && first && settings.ttlMillis() > 0) {
      String text = "'table.exec.state.ttl' retires the rows that drive this join, and no others.";
      script.notice(join.line(), text);
      return settings.ttlMillis();
    }
    return join.leftTtl() == null ? 0 : join.leftTtl();
  }

  private static Set<Field> compared(Join join, int side) {
    return join.on().stream().map(equality -> equality.sides().get(side).field()).collect(toSet());
  }

  private static boolean mayCompareText(Value equality) {
    List<String> types = equality.sides().stream().map(Value::type).toList();
    return types.stream().allMatch(String::isEmpty)
        ? equality.reads().stream().anyMatch(read -> read.type().matches("STRING|"))
        : types.contains("STRING");
  }
}
