package io.hudijoin.sql.query;

import io.hudijoin.description.Declaration;
import io.hudijoin.description.JobDescription.Input;
import io.hudijoin.description.JobDescription.Select;
import io.hudijoin.sql.query.Value.Field;
import io.hudijoin.sql.script.Nodes;
import io.hudijoin.sql.script.Script;
import io.hudijoin.sql.script.ScriptError;
import io.hudijoin.sql.script.Settings;
import io.hudijoin.sql.table.CatalogEntry;
import io.hudijoin.sql.table.Catalogs;
import io.hudijoin.sql.table.HudiConnector;
import io.hudijoin.sql.table.Table;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.sql.SqlHint;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.flink.sql.parser.ddl.SqlCreateTableAs;
import org.apache.flink.sql.parser.dml.RichSqlInsert;

/** An INSERT: the table that it fills, and the stream of its query, with that table's columns. */
public record Insert(Table table, HudiConnector sink, Input input, Declaration declaration) {
  private static final String NESTED =
      "(?s)(ARRAY<)?(ARRAY<ARRAY|MAP|MULTISET|ROW|INTERVAL|RAW|VARIANT|STRUCTURED).*";

  public static Insert of(RichSqlInsert statement, Catalogs catalogs, Settings.ForInsert settings) {
    int line = Nodes.line(statement);
    List<String> name = ((SqlIdentifier) statement.getTargetTableID()).names;
    CatalogEntry found = catalogs.find(name, catalogs.current(), line);
    List<SqlHint> hints = Nodes.hints(statement.getTableHints());
    Table table = writable(found instanceof Table it ? it.hinted(hints) : found, line);
    HudiConnector sink = new HudiConnector(table);
    if (sink.key().isEmpty()) {
      String fix = "add PRIMARY KEY (...) NOT ENFORCED.";
      throw table.options().error("has no key, and no column named uuid.", fix);
    }
    QueryResolver resolver = new QueryResolver(table.script(), catalogs);
    QueryResolver.Resolved query = resolver.resolve(statement.getSource());
    List<String> listed = Nodes.names(statement.getTargetColumnList());
    Map<String, Value> values =
        byPosition(listed.isEmpty() ? table.storedNames() : listed, table, query.scope(), line);
    return of(table, sink, resolver, query.relation(), values, settings, line);
  }

  /**
   * Declares the table, and fills it. With no key of its own, it takes that of the query. Empty if
   * the table is declared already, and the statement allows for that.
   */
  public static Optional<Insert> of(
      SqlCreateTableAs statement, Script script, Catalogs catalogs, Settings.ForInsert settings) {
    int line = Nodes.line(statement);
    QueryResolver resolver = new QueryResolver(script, catalogs);
    QueryResolver.Resolved query = resolver.resolve(statement.getAsQuery());
    List<Table.Column> selected = new ArrayList<>();
    for (Scope.Column column : query.scope().columns()) {
      Value value = column.require();
      if (column.name().startsWith("EXPR$") || value.isNull()) {
        throw new ScriptError(
            value.line(),
            "Column %d of the query has no name, or no type.".formatted(selected.size() + 1),
            "name an expression with AS, and write a NULL as CAST(NULL AS STRING) or the like.");
      }
      selected.add(new Table.Column(column.name(), line, value.type(), false));
    }
    Table table = catalogs.create(statement, selected).orElse(null);
    if (table == null) {
      return Optional.empty();
    }
    HudiConnector sink = new HudiConnector(writable(table, line));
    Map<String, Value> values = byPosition(query.scope().names(), table, query.scope(), line);
    return Optional.of(of(table, sink, resolver, query.relation(), values, settings, line));
  }

  private static Insert of(
      Table table,
      HudiConnector sink,
      QueryResolver resolver,
      Relation query,
      Map<String, Value> values,
      Settings.ForInsert settings,
      int line) {
    Script script = table.script();
    Relation relation = FilterPushdown.apply(query);
    values.putAll(ownKey(sink.key(), values, relation));
    List<Field> key = sink.key().stream().map(name -> values.get(name).field()).toList();
    Value ordering = values.get(sink.ordering());
    var scans = new ScanBuilder(key, ordering);
    var builder = new InputBuilder(script, settings, resolver, scans);
    Input rows = builder.build(relation, new HashSet<>(key), true);

    List<Declaration.Field> columns = new ArrayList<>();
    List<Select.Item> items = new ArrayList<>();
    for (Table.Column column : table.stored()) {
      Value value = values.get(column.name());
      checkType(column, value, builder, line);
      String from = value.type().isEmpty() ? null : value.type();
      columns.add(new Declaration.Field(column.name(), column.line(), column.type(), from));
      items.add(builder.item(column.name(), value, line));
    }
    if (!scans.usesOrdering()) {
      sink.noteUnusedOrdering();
    }
    noteColumns(table, sink.key());
    if (settings.hasOtherZone() && !settings.zone().isEmpty()) {
      script.notice(line, "'table.local-time-zone' is ignored: no value depends on it.");
    }
    var declared = new Declaration.Table(table.name(), table.line(), columns, sink.key());
    var declaration = new Declaration(script.file(), line, declared, scans.sources());
    return new Insert(table, sink, new Select(rows, items), declaration);
  }

  private static Table writable(CatalogEntry found, int line) {
    if (!(found instanceof Table table) || !table.connector().equals("hudi")) {
      throw new ScriptError(
          line,
          found.name() + " is not a Hudi table, and only those are written.",
          "declare it with 'connector' = 'hudi'. `hudijoin show --follow` prints its changes.");
    }
    for (Table.Column column : table.columns()) {
      if (column.metadata() != null && !column.metadata().virtual()) {
        throw new ScriptError(
            column.line(),
            "Column %s of table %s is METADATA, which cannot be written."
                .formatted(column.name(), table.name()),
            "declare it as a plain column, or as VIRTUAL, or use LIKE with EXCLUDING METADATA.");
      } else if (column.type() != null && column.type().matches(NESTED)) {
        throw new ScriptError(
            column.line(),
            "Column " + column.name() + " is of a type that a table cannot hold.",
            "use a number, STRING, BYTES, BOOLEAN, DATE or TIMESTAMP, or an ARRAY of one.");
      }
    }
    return table;
  }

  /** The value of each of the table's columns. One that {@code names} leaves out is NULL. */
  private static Map<String, Value> byPosition(
      List<String> names, Table table, Scope query, int line) {
    table.requireColumns(names, line);
    if (Set.copyOf(names).size() < names.size()) {
      throw new ScriptError(line, "The INSERT lists a column twice.", "list each once.");
    } else if (names.size() != query.columns().size()) {
      String filled = names.size() + " columns (" + String.join(", ", names) + ")";
      String given = query.columns().size() + " (" + String.join(", ", query.names()) + ")";
      String found = "The INSERT fills " + filled + ", and its query gives " + given + ".";
      throw new ScriptError(line, found, "select one value for each, in that order.");
    }
    Map<String, Value> values = new HashMap<>();
    for (int i = 0; i < names.size(); i++) {
      values.put(names.get(i), query.columns().get(i).require());
    }
    for (Table.Column column : table.stored()) {
      if (!values.containsKey(column.name()) || values.get(column.name()).isNull()) {
        values.put(column.name(), Value.of("CAST(NULL AS " + column.type() + ")"));
      }
    }
    return values;
  }

  /**
   * Takes the key from one source, where inner joins equate its numbers with those that are
   * selected. Empty if the selected ones are to stay.
   */
  private static Map<String, Value> ownKey(
      List<String> key, Map<String, Value> values, Relation relation) {
    Map<Field, Set<Field>> equal = equalFields(relation);
    List<Field> selected = key.stream().distinct().map(name -> values.get(name).field()).toList();
    Map<String, Value> first = Map.of();
    for (Relation.Source source : relation.all(Relation.Source.class)) {
      List<Field> declared = source.key();
      if (declared.isEmpty() && source.fields().containsAll(selected)) {
        return Map.of();
      }
      Map<String, Value> taken = new HashMap<>();
      for (Field own : source.fields()) {
        Set<Field> same = equal.getOrDefault(own, Collections.singleton(own));
        for (String name : key) {
          if (declared.contains(own) && same.contains(values.get(name).field())) {
            taken.put(name, Value.of(own, values.get(name).line()));
          }
        }
      }
      long fields = taken.values().stream().map(Value::field).distinct().count();
      if (fields == declared.size() && fields == selected.size()) {
        if (key.stream().allMatch(it -> taken.get(it).field().equals(values.get(it).field()))) {
          return Map.of();
        }
        first = first.isEmpty() ? taken : first;
      }
    }
    return first;
  }

  /** For each whole number that inner joins compare, all that equal it. */
  private static Map<Field, Set<Field>> equalFields(Relation relation) {
    Map<Field, Set<Field>> equal = new HashMap<>();
    for (Relation.Join join : relation.all(Relation.Join.class)) {
      for (Value condition : join.on()) {
        if (join.how().equals("inner") && condition.equatesIntegers()) {
          Set<Field> all = new HashSet<>();
          condition.sides().forEach(it -> all.addAll(equal.getOrDefault(it.field(), it.reads())));
          all.forEach(field -> equal.put(field, all));
        }
      }
    }
    return equal;
  }

  /** What the planner cannot see, since it stores every small integer as an INT. */
  private static void checkType(Table.Column column, Value value, InputBuilder builder, int line) {
    String target = column.type();
    int width = Value.INTEGERS.indexOf(target);
    if (width >= 0 && Value.INTEGERS.indexOf(value.type()) > width) {
      throw new ScriptError(
          line,
          "Column %s is %s, but the query gives it %s. Columns are matched by position."
              .formatted(column.name(), target, value.type()),
          "check the order of the SELECT, or declare the column " + value.type() + ", or CAST it.");
    } else if (target.startsWith("TIMESTAMP")
        && target.contains("_LTZ") != value.type().contains("_LTZ")
        && !value.reads().isEmpty()) {
      builder.requireUtc(line);
    }
  }

  private static void noteColumns(Table table, List<String> key) {
    Script script = table.script();
    List<String> strict = new ArrayList<>();
    for (Table.Column column : table.stored()) {
      if (column.type().startsWith("TIME(")) {
        script.notice(column.line(), "Column " + column.name() + " is stored as microseconds.");
      }
      if (column.notNull() && !key.contains(column.name())) {
        strict.add(column.name());
      }
    }
    if (!strict.isEmpty()) {
      String names = String.join(", ", strict);
      script.notice(
          table.line(), "NOT NULL is not enforced on " + names + " of " + table.name() + ".");
    }
  }
}
