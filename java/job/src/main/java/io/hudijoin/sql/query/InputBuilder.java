package io.hudijoin.sql.query;

import static java.util.stream.Collectors.joining;

import io.hudijoin.description.JobDescription;
import io.hudijoin.description.JobDescription.Input;
import io.hudijoin.description.JobDescription.Select;
import io.hudijoin.description.JobDescription.Where;
import io.hudijoin.description.Latest;
import io.hudijoin.sql.query.Relation.Compute;
import io.hudijoin.sql.query.Relation.Filter;
import io.hudijoin.sql.query.Relation.Group;
import io.hudijoin.sql.query.Relation.Join;
import io.hudijoin.sql.query.Relation.Ranked;
import io.hudijoin.sql.query.Relation.Scan;
import io.hudijoin.sql.query.Relation.Union;
import io.hudijoin.sql.query.Value.Field;
import io.hudijoin.sql.script.Script;
import io.hudijoin.sql.script.ScriptError;
import io.hudijoin.sql.script.Settings;
import io.hudijoin.sql.table.KafkaConnector;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Describes the relation of one INSERT by the steps of a stream, with the source that gives the
 * sink its key on the far left. Among fields, null stands for an expression.
 */
final class InputBuilder {
  private static final String AS_IN_MYSQL =
      " as in MySQL, where 'a' may equal 'A'. For Flink's byte equality, SET 'hudijoin.collate' ="
          + " 'binary'.";

  private final Script script;
  private final Settings.ForInsert settings;
  private final QueryResolver resolver;
  private final ScanBuilder scans;

  /** How many groups, windows and unions stand between the sink and what is being built. */
  private int depth;

  InputBuilder(
      Script script, Settings.ForInsert settings, QueryResolver resolver, ScanBuilder scans) {
    this.script = script;
    this.settings = settings;
    this.resolver = resolver;
    this.scans = scans;
  }

  /**
   * @param unique the fields on which the result should be unique, or none if any will do
   * @param drives whether it is on the left of every join above it
   */
  Input build(Relation relation, Set<Field> unique, boolean drives) {
    if (relation instanceof Scan scan) {
      return scan(scan, null);
    } else if (relation instanceof Group group) {
      return group(group, unique);
    } else if (relation instanceof Ranked ranked) {
      return with(first(ranked), ranked.number(), Value.of("CAST(1 AS BIGINT)"));
    } else if (relation instanceof Union union) {
      return union(union, unique);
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
      return scan(scan, condition(filter));
    }
    Input input = build(filter.input(), unique, drives);
    scans.requireRows(filter);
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

  private Input scan(Scan scan, String only) {
    // METADATA that is declared without a time zone is an instant all the same.
    scan.columns()
        .forEach(
            (field, name) -> {
              if (!scan.table().storedNames().contains(name)
                  && field.type().startsWith("TIMESTAMP(")) {
                requireUtc(scan.line());
              }
            });
    return scans.read(scan, only, depth == 0);
  }

  private Input below(Relation relation) {
    depth++;
    Input input = build(relation, new HashSet<>(), false);
    depth--;
    return input;
  }

  /** What depends on the rest of the key has one value in a group. */
  private Input group(Group group, Set<Field> unique) {
    String collate = collate(group.line(), group.key());
    boolean keepsKeys = collate == null || collate.equalsIgnoreCase("binary");
    List<Field> by = keepsKeys ? Keys.minimal(group, unique) : group.key();
    List<Select.Item> items = new ArrayList<>();
    for (Field field : group.key()) {
      if (!by.contains(field)) {
        items.add(
            item(field.name(), Value.picking("ANY_VALUE", field, group.line()), group.line()));
      }
    }
    group.calls().forEach((field, call) -> items.add(item(field.name(), call, call.line())));
    return new io.hudijoin.description.Group(below(group.input()), names(by), items, collate);
  }

  private Input first(Ranked ranked) {
    Relation rows = ranked.input() instanceof Filter it ? it.input() : ranked.input();
    if (rows instanceof Scan scan && KafkaConnector.onlyAppends(scan.table())) {
      return scans.newestRecords(
          ranked, scan, ranked.input() instanceof Filter it ? condition(it) : null);
    }
    List<Field> order = ranked.order().stream().map(Ranked.Order::field).toList();
    if (order.contains(null)) {
      if (Keys.isUnique(ranked.input(), new HashSet<>(ranked.key()))) {
        return below(ranked.input());
      }
      throw new ScriptError(
          ranked.line(),
          "ROW_NUMBER() is ordered by PROCTIME(), so its rows depend on when they arrive.",
          "order it by a column, such as the time of the last change or a rising id.");
    }
    List<Boolean> descending = ranked.order().stream().map(Ranked.Order::descending).toList();
    String collate =
        collate(ranked.line(), Stream.concat(ranked.key().stream(), order.stream()).toList());
    return new Latest(
        below(ranked.input()), names(ranked.key()), names(order), descending, collate);
  }

  /** A column that has another text in each branch names the branch. Else a hidden one does. */
  private Input union(Union union, Set<Field> unique) {
    Field label =
        union.columns().stream()
            .filter(field -> unique.isEmpty() || unique.contains(field))
            .filter(field -> labels(union, field).size() == union.branches().size())
            .findFirst()
            .orElse(null);
    Map<String, Input> branches = new LinkedHashMap<>();
    for (Union.Branch branch : union.branches()) {
      List<Select.Item> items = new ArrayList<>();
      for (int i = 0; i < union.columns().size(); i++) {
        Value value = branch.values().get(i);
        if (!union.columns().get(i).equals(label)) {
          items.add(item(union.columns().get(i).name(), value, value.line()));
        }
      }
      int index = branches.size();
      String name = label == null ? "" + (index + 1) : labels(union, label).get(index);
      branches.put(name, new Select(below(branch.input()), items));
    }
    return new io.hudijoin.description.Union(label == null ? "_shard" : label.name(), branches);
  }

  /** The different texts that the branches give a column as constants. */
  private static List<String> labels(Union union, Field column) {
    return union.branches().stream()
        .map(branch -> branch.values().get(union.columns().indexOf(column)).text())
        .filter(text -> union.columns().size() > 1 && text.matches("'[^']+'"))
        .map(text -> text.substring(1, text.length() - 1))
        .distinct()
        .toList();
  }

  /** The collation under which a group or a window compares the fields, or null for their own. */
  private String collate(int line, List<Field> compared) {
    if (settings.ttlMillis() > 0) {
      script.notice(line, "'table.exec.state.ttl' retires no row of a group or a partition.");
    }
    if (settings.collate() != null) {
      return script.check(line, "text", settings.collate(), "collate");
    } else if (compared.stream().anyMatch(field -> field.type().equals("STRING"))) {
      script.notice(line, "Text in these groups compares" + AS_IN_MYSQL);
    }
    return null;
  }

  private static List<String> names(List<Field> fields) {
    return fields.stream().map(Field::name).toList();
  }

  private Input join(Join given, Set<Field> unique, boolean drives) {
    boolean swap =
        unique.isEmpty()
            ? Keys.looksUpLeft(given)
            : given.how().equals("inner") && given.right().fields().containsAll(unique);
    Join join = swap ? given.swapped() : given;
    boolean keyed = join.left().fields().containsAll(unique);
    Input left = build(join.left(), keyed ? unique : join.compared(0), drives);
    Input right = build(join.right(), join.compared(1), false);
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
      script.notice(join.on().get(0).line(), "Text in this join compares" + AS_IN_MYSQL);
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
    boolean first =
        drives && join.left().all(Join.class).isEmpty() && !join.left().all(Scan.class).isEmpty();
    if (join.leftTtl() == null && first && settings.ttlMillis() > 0) {
      String text = "'table.exec.state.ttl' retires the rows that drive this join, and no others.";
      script.notice(join.line(), text);
      return settings.ttlMillis();
    }
    return join.leftTtl() == null ? 0 : join.leftTtl();
  }

  private static boolean mayCompareText(Value equality) {
    List<String> types = equality.sides().stream().map(Value::type).toList();
    return types.stream().allMatch(String::isEmpty)
        ? equality.reads().stream().anyMatch(read -> read.type().matches("STRING|"))
        : types.contains("STRING");
  }
}
