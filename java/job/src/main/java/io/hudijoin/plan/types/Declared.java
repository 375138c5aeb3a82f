package io.hudijoin.plan.types;

import static org.apache.flink.table.utils.EncodingUtils.escapeIdentifier;

import io.hudijoin.description.Declaration;
import io.hudijoin.description.Declaration.Field;
import io.hudijoin.description.JobDescription.Input;
import io.hudijoin.description.JobDescription.Select;
import io.hudijoin.description.JobDescription.SourceColumn;
import io.hudijoin.description.JobDescription.Write;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.expression.Expression;
import io.hudijoin.plan.Choices;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.SourceView;
import io.hudijoin.plan.StreamPlanner;
import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import io.hudijoin.row.Schema;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeCasts;

/**
 * Holds what a script declares against what is there. A source's types must hold its values. A
 * sink's columns get the casts that Flink would add, and its key must tell its rows apart.
 */
public final class Declared {
  private static final Set<LogicalTypeRoot> NARROW_INTS =
      Set.of(LogicalTypeRoot.BOOLEAN, LogicalTypeRoot.TINYINT, LogicalTypeRoot.SMALLINT);

  /** What the planner's refusals name in Python, and the same in a script. */
  private static final List<Map.Entry<String, String>> TERMS =
      List.of(
          Map.entry("collate=\"binary\"", "SET 'hudijoin.collate' = 'binary'"),
          Map.entry("on_stale=\"report\"", "SET 'hudijoin.on-stale' = 'report'"),
          Map.entry("ttl=", "the TTL"),
          Map.entry("a job.write()", "an INSERT"),
          Map.entry("job.write()", "an INSERT"),
          Map.entry("job.read() of it", "that"),
          Map.entry("select()", "SELECT"),
          Map.entry("where()", "WHERE"));

  private final Write write;
  private final Declaration declared;
  private final Choices kept;
  private final Collection<String> notices;
  private final Set<String> uncast = new TreeSet<>();
  private final Map<Node.Scan, List<String>> provenKeys = new HashMap<>();

  /** {@code kept} is null for a table that is planned anew. */
  public Declared(Write write, Choices kept, Collection<String> notices) {
    this.kept = kept;
    this.write = write;
    this.declared = write.declared();
    this.notices = notices;
  }

  /** The write's input, with the casts that its declared columns need, if it has any. */
  public Input conform(Function<Input, Node.Scan> scans, Expression.Compiler compiler) {
    if (declared == null) {
      return write.input();
    }
    Iterator<Declaration.Table> sources = declared.sources().iterator();
    Function<Input, Node.Scan> checked = from -> check(sources.next(), scans.apply(from));
    Node rows = new StreamPlanner(write.name(), checked, kept, compiler).plan(write.input());
    checkKey(rows);
    List<Select.Item> items = new ArrayList<>();
    for (Field field : declared.sink().columns()) {
      String cast = "CAST(" + escapeIdentifier(field.name()) + " AS " + field.type() + ")";
      items.add(
          new Select.Item(field.name(), needsCast(field, rows.schema()) ? cast : field.name()));
    }
    return items.stream().allMatch(item -> item.name().equals(item.expression()))
        ? write.input()
        : new Select(write.input(), items);
  }

  /** As in {@link Choices}, once the write is conformed. */
  public Set<String> uncast() {
    return uncast;
  }

  /** Has a refusal name the script's line, unless it does. {@code declared} may be null. */
  public static Refusal inScript(Declaration declared, Refusal refusal) {
    if (declared == null || refusal.found().startsWith(declared.file() + ", line ")) {
      return refusal;
    }
    String found = place(declared, declared.line()) + inSql(refusal.found());
    return refusal.cause().refusal(found, inSql(refusal.fix())).about(refusal.tables());
  }

  private static String inSql(String text) {
    for (Map.Entry<String, String> term : TERMS) {
      text = text.replace(term.getKey(), term.getValue());
    }
    return text.replaceFirst(", as in select\\(.*", " in the CREATE TABLE.");
  }

  private Node.Scan check(Declaration.Table table, Node.Scan scan) {
    Schema schema = scan.schema();
    for (Field field : table.columns()) {
      try {
        checkColumn(table, field, scan);
      } catch (Refusal refusal) {
        if (!isOutgrown(field, scan)) {
          throw refusal.about(scan.name());
        }
        note(
            field.line(),
            "Column %s of table %s has changed in its source, in no way that bears on %s. A rebuild needs it declared as it is now."
                .formatted(field.name(), table.name(), write.name()));
      }
    }
    if (scan instanceof Node.HudiScan hudi && hudi.writer() != null) {
      provenKeys.put(scan, table.key());
    } else if (!table.key().isEmpty()
        && !schema.key().equals(List.of(Node.Pair.KEY))
        && !Set.copyOf(table.key()).equals(Set.copyOf(schema.key()))) {
      String found =
          "Table %s declares the key %s, but its source has the key %s."
              .formatted(table.name(), listed(table.key()), listed(schema.key()));
      String fix = "declare PRIMARY KEY " + listed(schema.key()) + " NOT ENFORCED.";
      throw refusal(table.line(), found, fix).about(scan.name());
    }
    return scan;
  }

  /**
   * Whether the table has seen the column, which is either stored as before, like a SMALLINT that
   * has become an INT, or has a stand-in in the table's {@link SourceView}.
   */
  private boolean isOutgrown(Field field, Node.Scan scan) {
    if (kept == null) {
      return false;
    }
    boolean narrow = NARROW_INTS.contains(DeclaredTypes.parse(field.type()).getTypeRoot());
    return scan.tableId().map(kept.columns()::get).orElse(List.of()).stream()
        .filter(seen -> seen.name().equals(field.name()))
        .anyMatch(
            seen -> !scan.schema().columns().contains(seen) || narrow && seen.kind() == Kind.INT);
  }

  private void checkColumn(Declaration.Table table, Field field, Node.Scan scan) {
    if (!scan.schema().names().contains(field.name())) {
      String found =
          "Table %s declares the column %s, which its source does not have."
              .formatted(table.name(), field.name());
      String fix = "use one of " + String.join(", ", scan.schema().names()) + ". Case counts.";
      throw Cause.COLUMN_MISSING.refusal(place(declared, field.line()) + found, fix);
    }
    Column column = scan.schema().column(field.name());
    LogicalType type = DeclaredTypes.parse(field.type());
    String actual = DeclaredTypes.spell(column);
    boolean holds = DeclaredTypes.holds(type, column);
    if (scan instanceof Node.MySqlScan mysql) {
      SourceColumn source =
          mysql.table().columns().get(scan.schema().names().indexOf(field.name()));
      holds = DeclaredTypes.holds(type, column, source, table.utc());
      actual = source.dataType() + (source.unsigned() ? " unsigned" : "") + " in MySQL";
    }
    if (!holds) {
      boolean zoned = column.kind() == Kind.TIMESTAMP && DeclaredTypes.isTimestamp(type);
      String why = zoned ? "That is an instant, with no time zone." : "Its values would change.";
      throw refusal(
          field.line(),
          "Column %s of table %s is declared %s, but is %s. %s"
              .formatted(field.name(), table.name(), field.type(), actual, why),
          "declare it %s, and CAST it in the SELECT if you need another type."
              .formatted(DeclaredTypes.spell(column)));
    }
  }

  private boolean needsCast(Field field, Schema schema) {
    Column column = schema.column(field.name());
    LogicalType type = DeclaredTypes.parse(field.type());
    boolean same = DeclaredTypes.same(type, column);
    boolean cuts = false;
    if (DeclaredTypes.isTimestamp(type) && DeclaredTypes.isTimestamp(column.logicalType())) {
      LogicalType from =
          field.from() == null ? column.logicalType() : DeclaredTypes.parse(field.from());
      cuts = DeclaredTypes.digits(type) < DeclaredTypes.digits(from);
    }
    if (same && !cuts) {
      return false;
    }
    boolean isKey = schema.key().contains(field.name());
    boolean isUnique =
        kept == null
            ? schema.uniques().stream().anyMatch(each -> each.contains(field.name()))
            : kept.uncast().contains(field.name());
    String actual = DeclaredTypes.spell(column);
    if ((isKey || isUnique) && !cuts && DeclaredTypes.holds(type, column)) {
      uncast.add(field.name());
      note(
          field.line(),
          "The key column %s of table %s is stored as %s, as in its source, and not as %s."
              .formatted(field.name(), write.name(), actual, field.type()));
      return false;
    }
    if (isKey
        || column.kind() == Kind.TIME
        || !LogicalTypeCasts.supportsImplicitCast(column.logicalType(), type)) {
      throw refusal(
          declared.line(),
          "Column %s of table %s is %s, but the query gives it %s. Columns are matched by position."
              .formatted(field.name(), write.name(), field.type(), actual),
          "check the order of the SELECT, or declare the column %s%s."
              .formatted(actual, isKey ? "" : ", or CAST it"));
    }
    return true;
  }

  private void checkKey(Node rows) {
    List<String> key = declared.sink().key();
    List<String> derived = rows.schema().key();
    if (Set.copyOf(key).equals(Set.copyOf(derived))) {
      return;
    }
    boolean pair = derived.equals(List.of(Node.Pair.KEY));
    List<String> columns = declared.sink().columns().stream().map(Field::name).toList();
    String asked = "Table %s declares the key %s".formatted(write.name(), listed(key));
    if ((pair || columns.containsAll(derived)) && identifies(key, rows)) {
      String stored = pair ? "gets a first column _key" : "has " + listed(derived);
      note(
          declared.sink().line(),
          asked + ", and " + stored + " as its record key. The rows are the same.");
    } else if (pair) {
      throw refusal(
          declared.line(),
          asked
              + ", which may not tell its rows apart: a join is FULL, or can match many rows on its"
              + " other side.",
          "select the primary keys of both sides, and declare them together as the table's key.");
    } else {
      throw refusal(
          declared.line(),
          asked + ", but its rows are identified by " + listed(derived) + ".",
          "select that key as it is, with no CAST, and declare it as the table's key.");
    }
  }

  /** Whether no two rows of the node agree in these columns. */
  private boolean identifies(List<String> columns, Node node) {
    if (columns.containsAll(node.schema().key())) {
      return true;
    } else if (node instanceof Node.Calc calc) {
      return identifies(calc.origins(columns), calc.input());
    } else if (node instanceof Node.Star star) {
      return identifies(columns, star.driver());
    } else if (node instanceof Node.Pair) {
      return node.inputs().stream().allMatch(side -> identifies(columns, side));
    }
    List<String> proven = provenKeys.getOrDefault(node, List.of());
    return !proven.isEmpty() && columns.containsAll(proven);
  }

  private static String listed(List<String> columns) {
    return "(" + String.join(", ", columns) + ")";
  }

  private void note(int line, String text) {
    notices.add(place(declared, line) + text);
  }

  /** A script that its table has been planned with was right then, so its source has changed. */
  private Refusal refusal(int line, String found, String fix) {
    Cause cause = kept == null ? Cause.INVALID_JOB : Cause.DEFINITION_CHANGED;
    return cause.refusal(place(declared, line) + found, fix);
  }

  private static String place(Declaration declared, int line) {
    return declared.file() + ", line " + line + ": ";
  }
}
