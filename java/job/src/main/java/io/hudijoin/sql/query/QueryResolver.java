package io.hudijoin.sql.query;

import static org.apache.flink.table.utils.EncodingUtils.escapeSingleQuotes;

import io.hudijoin.sql.query.Scope.Column;
import io.hudijoin.sql.query.Scope.Named;
import io.hudijoin.sql.query.Value.Field;
import io.hudijoin.sql.script.Literals;
import io.hudijoin.sql.script.Nodes;
import io.hudijoin.sql.script.Script;
import io.hudijoin.sql.script.ScriptError;
import io.hudijoin.sql.table.CatalogEntry;
import io.hudijoin.sql.table.Catalogs;
import io.hudijoin.sql.table.MySqlConnector;
import io.hudijoin.sql.table.Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.calcite.sql.JoinConditionType;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlHint;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlSetOperator;
import org.apache.calcite.sql.SqlTableRef;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.sql.SqlWithItem;

/** Resolves the names in one INSERT. Views and subqueries are put in where they are used. */
final class QueryResolver {
  /** Rows, and the names by which their columns go. */
  record Resolved(Relation relation, Scope scope) {}

  /**
   * Where a query stands.
   *
   * @param within the current catalog and database
   * @param with the queries of the WITH clauses around it, by name
   * @param views those that it is part of
   */
  private record Context(List<String> within, Map<String, With> with, List<List<String>> views) {}

  private record With(SqlWithItem item, Context context) {}

  /** The STATE_TTL of one SELECT, by name, and the names that no join has claimed yet. */
  private record Ttls(Map<String, Long> millis, TreeSet<String> unclaimed) {
    Long claim(SqlNode side, Scope scope) {
      if (side instanceof SqlJoin || scope.tables().isEmpty()) {
        return null;
      }
      String name = Nodes.last(scope.tables().get(0).name());
      unclaimed.remove(name);
      return millis.get(name);
    }
  }

  private final Script script;
  private final Catalogs catalogs;
  private final Set<String> taken = new HashSet<>();

  QueryResolver(Script script, Catalogs catalogs) {
    this.script = script;
    this.catalogs = catalogs;
  }

  Resolved resolve(SqlNode query) {
    return query(query, new Context(catalogs.current(), Map.of(), List.of()));
  }

  /** The names are part of a table's shape, so a stored job resumes only if they stay the same. */
  Field newField(String name, String type) {
    String unique = name;
    for (int n = 2; !taken.add(unique.toUpperCase(Locale.ROOT).toLowerCase(Locale.ROOT)); n++) {
      unique = name + "#" + n;
    }
    return new Field(unique, type);
  }

  private Resolved query(SqlNode node, Context context) {
    if (node instanceof SqlSelect select) {
      return select(select, context);
    } else if (node instanceof SqlWith with) {
      for (SqlNode each : with.withList) {
        Map<String, With> named = new HashMap<>(context.with);
        named.put(((SqlWithItem) each).name.names.get(0), new With((SqlWithItem) each, context));
        context = new Context(context.within, named, context.views);
      }
      return query(with.body, context);
    } else if (node.getKind() == SqlKind.UNION) {
      return union((SqlCall) node, context);
    }
    throw Unsupported.query(node);
  }

  /** Without ALL, it is a DISTINCT of the same. */
  private Resolved union(SqlCall union, Context context) {
    int line = Nodes.line(union);
    List<Relation.Union.Branch> branches = new ArrayList<>();
    List<String> names = null;
    for (SqlNode node : branches(union, isAll(union)).toList()) {
      Resolved branch = query(node, context);
      names = names == null ? branch.scope.names() : names;
      List<Value> values = branch.scope.columns().stream().map(Column::require).toList();
      if (values.size() != names.size()) {
        throw new ScriptError(
            node,
            "A branch of a UNION gives %d columns, and the first gives %d."
                .formatted(values.size(), names.size()),
            "select the same number in each, with NULL for one that a branch lacks.");
      }
      branches.add(new Relation.Union.Branch(branch.relation, values));
    }
    List<Field> fields = new ArrayList<>();
    List<Column> columns = new ArrayList<>();
    for (String name : names) {
      Set<String> types = new HashSet<>();
      branches.stream()
          .map(branch -> branch.values().get(fields.size()))
          .filter(value -> !value.isNull())
          .forEach(value -> types.add(value.type()));
      Field field = newField("union." + name, types.size() == 1 ? types.iterator().next() : "");
      fields.add(field);
      columns.add(new Column(name, Value.of(field, line)));
    }
    var all =
        new Resolved(new Relation.Union(line, fields, branches), new Scope(columns, List.of()));
    return isAll(union) ? all : Grouping.distinct(this, all, line);
  }

  /** The parser nests the branches two by two. */
  private static Stream<SqlNode> branches(SqlNode node, boolean keepsDuplicates) {
    return node.getKind() == SqlKind.UNION && (!keepsDuplicates || isAll((SqlCall) node))
        ? Expressions.operands(node).stream().flatMap(it -> branches(it, keepsDuplicates))
        : Stream.of(node);
  }

  private static boolean isAll(SqlCall union) {
    return ((SqlSetOperator) union.getOperator()).isAll();
  }

  private Resolved select(SqlSelect select, Context context) {
    Unsupported.refuseClauses(select);
    Ttls ttls = ttls(Nodes.hints(select.getHints()));
    Resolved from = from(select.getFrom(), context, ttls);
    if (!ttls.unclaimed.isEmpty()) {
      throw new ScriptError(
          select.getHints().get(0),
          "STATE_TTL names %s, which is no side of a join in this SELECT."
              .formatted(ttls.unclaimed.first()),
          "name a joined table, by its alias if it has one.");
    }
    List<Value> where = Expressions.conjuncts(select.getWhere(), from.scope);
    return new SelectList(this, select, from.scope)
        .resolve(Relation.Filter.of(from.relation, where));
  }

  private Ttls ttls(List<SqlHint> hints) {
    Map<String, Long> millis = new HashMap<>();
    for (SqlHint hint : hints) {
      String name = Nodes.name(hint);
      int line = Nodes.line(hint);
      if (name.equals("STATE_TTL") && !hint.getOptionKVPairs().isEmpty()) {
        hint.getOptionKVPairs()
            .forEach((side, ttl) -> millis.put(side, Literals.millis(ttl, name, line)));
      } else if (name.equals("STATE_TTL") || name.equals("OPTIONS")) {
        throw new ScriptError(
            line,
            "The hint " + name + " cannot be used like this.",
            "put STATE_TTL('alias' = '30d') after SELECT, and OPTIONS after a table.");
      } else {
        script.notice(line, "The hint " + name + " is ignored: it changes no row.");
      }
    }
    return new Ttls(millis, new TreeSet<>(millis.keySet()));
  }

  private Resolved from(SqlNode node, Context context, Ttls ttls) {
    if (node instanceof SqlJoin join) {
      return join(join, context, ttls);
    } else if (isTable(node)) {
      return table(node, null, context);
    } else if (node.getKind() != SqlKind.AS) {
      return query(node, context);
    }
    List<SqlNode> operands = ((SqlCall) node).getOperandList();
    SqlNode input = operands.get(0);
    List<String> alias = Nodes.names(operands.subList(1, 2));
    Resolved rows =
        isTable(input) ? table(input, alias.get(0), context) : from(input, context, ttls);
    return named(rows, alias, operands.subList(2, operands.size()), Nodes.line(node));
  }

  private static boolean isTable(SqlNode node) {
    return node instanceof SqlIdentifier || node instanceof SqlTableRef;
  }

  /** A table, a view or the query of a WITH. {@code alias} is null if it has none. */
  private Resolved table(SqlNode node, String alias, Context context) {
    SqlIdentifier id = node instanceof SqlTableRef ref ? ref.operand(0) : (SqlIdentifier) node;
    List<SqlHint> hints =
        Nodes.hints(node instanceof SqlTableRef ref ? ref.<SqlNodeList>operand(1) : null);
    int line = Nodes.line(id);
    With with = id.names.size() == 1 ? context.with.get(id.names.get(0)) : null;
    CatalogEntry entry = with == null ? catalogs.find(id.names, context.within, line) : null;
    if (entry instanceof Table table) {
      return scan(table.hinted(hints), alias == null ? table.name() : alias, line);
    } else if (entry != null && context.views.contains(entry.path())) {
      throw new ScriptError(
          line, "The view " + entry.name() + " is made from itself.", "rename it.");
    } else if (!hints.isEmpty()) {
      String found = Nodes.last(id.names) + " is a view, and has a hint.";
      throw new ScriptError(line, found, "move it to a table.");
    } else if (entry instanceof CatalogEntry.View view) {
      var inside =
          new Context(view.within(), Map.of(), concat(context.views, List.of(view.path())));
      Resolved rows = query(view.statement().getQuery(), inside);
      return named(rows, view.path(), view.statement().getFieldList(), line);
    }
    return named(query(with.item.query, with.context), id.names, with.item.columnList, line);
  }

  private Resolved scan(Table table, String alias, int line) {
    Map<Field, String> fields = new LinkedHashMap<>();
    Map<String, Column> stored = new LinkedHashMap<>();
    for (Table.Column column : table.stored()) {
      Field field = newField(alias + "." + column.name(), column.type());
      fields.put(field, column.name());
      stored.put(column.name(), new Column(column.name(), Value.of(field, line)));
    }
    for (Table.Column column : table.columns()) {
      if (column.metadata() != null) {
        stored.put(column.name(), metadata(table, column, alias, fields));
      }
    }
    Scope own = new Scope(List.copyOf(stored.values()), List.of());
    List<Column> columns =
        table.columns().stream()
            .map(it -> it.expression() == null ? stored.get(it.name()) : derived(it, own))
            .toList();
    if (table.hasWatermark()) {
      String text = "The WATERMARK of table " + table.name() + " is ignored: no row is late here.";
      script.notice(table.line(), text);
    }
    return new Resolved(
        new Relation.Scan(line, table, fields),
        new Scope(columns, List.of(new Named(table.path(), columns))));
  }

  /** It joins the scan's {@code fields} once it is used. */
  private Column metadata(
      Table table, Table.Column column, String alias, Map<Field, String> fields) {
    String name = column.name();
    Table.Metadata metadata = column.metadata();
    if (table.connector().endsWith("kafka") && metadata.key().equals("topic")) {
      String topic = table.options().required("topic").strip();
      return new Column(name, Value.of("'" + escapeSingleQuotes(topic) + "'"));
    }
    Field field = newField(alias + "." + name, metadata.type());
    Runnable read =
        () -> {
          MySqlConnector.requireMetadata(table, column);
          fields.put(field, name);
        };
    return new Column(name, Value.of(field, column.line()), read, false);
  }

  private static Column derived(Table.Column column, Scope stored) {
    try {
      return new Column(column.name(), Expressions.value(column.expression(), stored));
    } catch (ScriptError refusal) {
      Runnable refuse =
          () -> {
            throw refusal;
          };
      boolean isArrival = Expressions.name(column.expression()).equals("PROCTIME");
      return new Column(column.name(), null, refuse, isArrival);
    }
  }

  private Resolved join(SqlJoin join, Context context, Ttls ttls) {
    String how =
        switch (join.getJoinType()) {
          case INNER, COMMA, CROSS -> "inner";
          case LEFT, RIGHT, FULL -> join.getJoinType().name().toLowerCase(Locale.ROOT);
          default -> throw Unsupported.clause(join, join.getJoinType().name().replace('_', ' '));
        };
    Resolved left = from(join.getLeft(), context, ttls);
    Resolved right = from(join.getRight(), context, ttls);
    Long leftTtl = ttls.claim(join.getLeft(), left.scope);
    Long rightTtl = ttls.claim(join.getRight(), right.scope);
    left = how.matches("right|full") ? computed(left) : left;
    right = how.matches("left|full") ? computed(right) : right;

    int line = Nodes.line(join.getRight());
    boolean using = join.getConditionType() == JoinConditionType.USING;
    List<String> shared =
        join.isNatural()
            ? left.scope.names().stream().filter(right.scope.names()::contains).toList()
            : Nodes.names(using ? (SqlNodeList) join.getCondition() : null);
    List<Value> on = new ArrayList<>();
    List<Column> columns = new ArrayList<>();
    for (String name : shared) {
      Value one = left.scope.find(List.of(name), line);
      Value other = right.scope.find(List.of(name), line);
      on.add(Value.concat(line, one, Value.of(" = "), other).equating(one, other));
      Value either =
          Value.concat(line, Value.of("COALESCE("), one, Value.of(", "), other, Value.of(")"));
      columns.add(new Column(name, Map.of("right", other, "full", either).getOrDefault(how, one)));
    }
    concat(left.scope.columns(), right.scope.columns()).stream()
        .filter(column -> !shared.contains(column.name()))
        .forEach(columns::add);
    Scope scope = new Scope(columns, concat(left.scope.tables(), right.scope.tables()));
    on.addAll(Expressions.conjuncts(using ? null : join.getCondition(), scope));
    return new Resolved(
        new Relation.Join(line, left.relation, right.relation, how, on, leftTtl, rightTtl), scope);
  }

  /** Computes a side's expressions before an outer join, so that the join can make them NULL. */
  private Resolved computed(Resolved side) {
    Map<Value, Field> fields = new LinkedHashMap<>();
    UnaryOperator<Column> stored =
        column -> {
          Value value = column.value();
          if (value == null || value.field() != null || value.isNull()) {
            return column;
          }
          Field field =
              fields.computeIfAbsent(value, any -> newField("value." + column.name(), ""));
          return new Column(column.name(), Value.of(field, value.line()));
        };
    Scope scope =
        new Scope(
            side.scope.columns().stream().map(stored).toList(),
            side.scope.tables().stream()
                .map(
                    table -> new Named(table.name(), table.columns().stream().map(stored).toList()))
                .toList());
    Map<Field, Value> values = new LinkedHashMap<>();
    fields.forEach((value, field) -> values.put(field, value));
    return new Resolved(Relation.Compute.of(side.relation, values), scope);
  }

  /** The rows under one name, and with other names for their columns if there are any. */
  private static Resolved named(Resolved rows, List<String> name, List<SqlNode> aliases, int line) {
    List<Column> columns = new ArrayList<>(rows.scope.columns());
    List<String> names = Nodes.names(aliases);
    if (!names.isEmpty() && names.size() != columns.size()) {
      String found =
          "%s has %d columns, and %d names for them."
              .formatted(Nodes.last(name), columns.size(), names.size());
      throw new ScriptError(line, found, "give one name for each.");
    }
    for (int i = 0; i < names.size(); i++) {
      columns.set(i, columns.get(i).named(names.get(i)));
    }
    return new Resolved(rows.relation, new Scope(columns, List.of(new Named(name, columns))));
  }

  private static <T> List<T> concat(List<T> one, List<T> other) {
    return Stream.concat(one.stream(), other.stream()).toList();
  }
}
