package io.hudijoin.plan.types;

import static org.apache.flink.table.utils.EncodingUtils.escapeIdentifier;

import io.hudijoin.description.Declaration;
import io.hudijoin.description.Declaration.Field;
import io.hudijoin.description.Group;
import io.hudijoin.description.JobDescription.Input;
import io.hudijoin.description.JobDescription.Select;
import io.hudijoin.description.JobDescription.SourceColumn;
import io.hudijoin.description.JobDescription.Write;
import io.hudijoin.description.Union;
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
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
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
          Map.entry("group_by()", "GROUP BY"),
          Map.entry("latest()", "ROW_NUMBER()"),
          Map.entry("select()", "SELECT"),
          Map.entry("where()", "WHERE"));

  /** An instant as the clocks of a zone show it. CONVERT_TZ keeps no fraction of a second. */
  private static final String WALL_CLOCK =
      "CAST(CONVERT_TZ(SUBSTRING(CAST(%1$s AS STRING), 1, 19), 'UTC', '%2$s')"
          + " || SUBSTRING(CAST(%1$s AS STRING), 20) AS TIMESTAMP(6))";

  private final Write write;
  private final Declaration declared;
  private final Choices kept;
  private final Collection<String> notices;
  private final Set<String> uncast = new TreeSet<>();
  private final DeclaredKey keys = new DeclaredKey();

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
    // A branch of a union is planned alone, where its joins have other numbers.
    Choices inBranch = kept == null ? null : new Choices(kept.columns(), Set.of(), Set.of());
    Function<Input, Schema> branches =
        it -> new StreamPlanner(write.name(), scans, inBranch, compiler).plan(it).schema();
    Input input = conform(write.input(), declared.sources().iterator(), scans, branches);
    Node rows = new StreamPlanner(write.name(), scans, kept, compiler).plan(input);
    checkKey(rows);
    List<Select.Item> items = new ArrayList<>();
    for (Field field : declared.sink().columns()) {
      String cast = "CAST(" + escapeIdentifier(field.name()) + " AS " + field.type() + ")";
      items.add(
          new Select.Item(field.name(), needsCast(field, rows.schema()) ? cast : field.name()));
    }
    return items.stream().allMatch(item -> item.name().equals(item.expression()))
        ? input
        : new Select(input, items);
  }

  /** A script selects from each source, and {@code sources} are in the order of those selects. */
  private Input conform(
      Input input,
      Iterator<Declaration.Table> sources,
      Function<Input, Node.Scan> scans,
      Function<Input, Schema> branches) {
    if (input instanceof Select select && select.input().inputs().isEmpty()) {
      Declaration.Table table = sources.next();
      Node.Scan scan = scans.apply(select.input());
      check(table, scan);
      return new Select(
          select.input(), select.columns().stream().map(it -> inZone(it, table, scan)).toList());
    }
    Input below = input.over(each -> conform(each, sources, scans, branches));
    return below instanceof Union union ? DeclaredUnions.conform(union, branches) : below;
  }

  /** Reads a MySQL TIMESTAMP that is declared without a time zone in that of its server. */
  private static Select.Item inZone(Select.Item item, Declaration.Table table, Node.Scan scan) {
    String name = item.expression();
    boolean converts =
        table.zone() != null
            && table.columns().stream()
                .anyMatch(it -> it.name().equals(name) && it.type().startsWith("TIMESTAMP("))
            && scan.schema().names().contains(name)
            && scan.schema().column(name).kind() == Kind.TIMESTAMP;
    String wallClock = WALL_CLOCK.formatted(escapeIdentifier(name), table.zone());
    return converts ? new Select.Item(item.name(), wallClock) : item;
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

  private void check(Declaration.Table table, Node.Scan scan) {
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
    List<String> key = new ArrayList<>(schema.key());
    if (scan instanceof Node.MySqlScan mysql && mysql.table().shards() != null) {
      key.removeIf(name -> name.equals(DeclaredKey.SHARD) && !table.key().contains(name));
      if (table.shard() != null) {
        keys.know(scan, Stream.concat(table.shard().stream(), key.stream()).toList());
      }
    }
    if (scan instanceof Node.HudiScan hudi && hudi.writer() != null) {
      keys.know(scan, table.key());
    } else if (!table.key().isEmpty()
        && !key.equals(List.of(Node.Pair.KEY))
        && !Set.copyOf(table.key()).equals(Set.copyOf(key))) {
      String found =
          "Table %s declares the key %s, but its source has the key %s."
              .formatted(table.name(), listed(table.key()), listed(key));
      String fix = "declare PRIMARY KEY " + listed(key) + " NOT ENFORCED.";
      throw refusal(table.line(), found, fix).about(scan.name());
    }
  }

  /**
   * Whether the table has seen the column, which is either stored as before, like a SMALLINT that
   * has become an INT, or has a stand-in in the table's {@link SourceView}.
   */
  private boolean isOutgrown(Field field, Node.Scan scan) {
    if (kept == null || field.type().isEmpty()) {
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
    } else if (field.type().isEmpty()) {
      return;
    }
    Column column = scan.schema().column(field.name());
    LogicalType type = DeclaredTypes.parse(field.type());
    String actual = DeclaredTypes.spell(column);
    boolean holds = DeclaredTypes.holds(type, column);
    // Where clocks are put back, two instants look the same.
    boolean isKey = scan.schema().key().contains(field.name());
    if (scan instanceof Node.MySqlScan mysql) {
      SourceColumn source =
          mysql.table().columns().get(scan.schema().names().indexOf(field.name()));
      holds =
          DeclaredTypes.holds(type, column, source, table.utc() || table.zone() != null && !isKey);
      actual = source.dataType() + (source.unsigned() ? " unsigned" : "") + " in MySQL";
    }
    if (!holds) {
      boolean zoned = column.kind() == Kind.TIMESTAMP && DeclaredTypes.isTimestamp(type);
      String why = zoned ? "That is an instant, with no time zone." : "Its values would change.";
      throw refusal(
          field.line(),
          "Column %s of table %s is declared %s, but is %s. %s"
              .formatted(field.name(), table.name(), field.type(), actual, why),
          "declare it %s, and CAST it in the SELECT if you need another type.%s"
              .formatted(
                  DeclaredTypes.spell(column),
                  zoned && !isKey && scan instanceof Node.MySqlScan
                      ? " Or give the table a 'server-time-zone'."
                      : ""));
    }
  }

  private boolean needsCast(Field field, Schema schema) {
    if (field.type().isEmpty()) {
      return false;
    }
    Column column = schema.column(field.name());
    LogicalType type = DeclaredTypes.parse(field.type());
    boolean same = DeclaredTypes.same(type, column);
    boolean isKey = schema.key().contains(field.name());
    boolean cuts = false;
    // The digits of an expression are not known, and a key must keep all that it has.
    if (DeclaredTypes.isTimestamp(type)
        && DeclaredTypes.isTimestamp(column.logicalType())
        && !(isKey && field.from() == null)) {
      LogicalType from =
          field.from() == null ? column.logicalType() : DeclaredTypes.parse(field.from());
      cuts = DeclaredTypes.digits(type) < DeclaredTypes.digits(from);
    }
    if (same && !cuts) {
      return false;
    }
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
    // Flink's SUM and AVG have the type of their argument, and ours a wider one.
    boolean narrows =
        field.from() == null
            && write.input().walk().anyMatch(Group.class::isInstance)
            && DeclaredTypes.areLikeNumbers(column.logicalType(), type);
    if (isKey
        || column.kind() == Kind.TIME
        || !narrows && !LogicalTypeCasts.supportsImplicitCast(column.logicalType(), type)) {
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
    List<String> columns = declared.sink().columns().stream().map(Field::name).toList();
    List<String> added = derived.stream().filter(name -> !columns.contains(name)).toList();
    boolean storable = Set.of(Node.Pair.KEY, DeclaredKey.SHARD).containsAll(added);
    String asked =
        key.isEmpty()
            ? "Table " + write.name() + " has only the columns " + listed(columns)
            : "Table %s declares the key %s".formatted(write.name(), listed(key));
    if (!storable || !key.isEmpty() && !keys.identifies(key, rows)) {
      DeclaredKey.Fault fault = DeclaredKey.fault(rows);
      throw refusal(declared.line(), asked + fault.why(), fault.fix());
    } else if (!key.isEmpty()) {
      String stored = "has " + listed(derived);
      if (!added.isEmpty()) {
        stored =
            "gets a first column " + added.get(0) + (added.equals(derived) ? "" : " and " + stored);
      }
      note(
          declared.sink().line(),
          asked + ", and " + stored + " as its record key. The rows are the same.");
    }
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
