package io.hudijoin.verify.batch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hudijoin.description.Drop;
import io.hudijoin.description.Group;
import io.hudijoin.description.JobDescription.FromHudi;
import io.hudijoin.description.JobDescription.Input;
import io.hudijoin.description.JobDescription.Join;
import io.hudijoin.description.JobDescription.Select;
import io.hudijoin.description.JobDescription.Select.Item;
import io.hudijoin.description.JobDescription.Where;
import io.hudijoin.description.Latest;
import io.hudijoin.description.Union;
import io.hudijoin.expression.AggregateCall;
import io.hudijoin.expression.FlinkSql;
import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import io.hudijoin.row.Rows;
import io.hudijoin.row.Schema;
import io.hudijoin.verify.copy.Copy;
import io.hudijoin.verify.copy.KeySpelling;
import io.hudijoin.verify.copy.Packer;
import io.hudijoin.verify.copy.Scratch;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.StringData;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The batch operators on cases that were worked out on paper. A column is written "name TYPE", with
 * a * for the key, and a ? if it is a group's. A row is its values, with _ for NULL. CI is text
 * that ignores case.
 */
class QueryTest {
  private static final FlinkSql COMPILER = new FlinkSql();

  private final Map<Input, Copy> sources = new HashMap<>();
  private Scratch scratch;

  @BeforeEach
  void open(@TempDir Path folder) {
    scratch = new Scratch(folder, () -> {});
  }

  @AfterEach
  void close() {
    scratch.close();
  }

  @Test
  void groupsCompareByCollationAndNullIsOne() {
    Input rows =
        table("*id INT, g CI, n INT", "1 de 5", "2 DE 7", "3 dE _", "4 _ 1", "5 _ 1", "6 jp _");
    Input groups =
        group(rows, "g", "a=count(*)", "b=count(n)", "c=sum(n)", "d=count(distinct n)", "e=max(n)");
    assertThat(rows(groups, "*?g CI, a BIGINT, b BIGINT, c BIGINT, d BIGINT, e INT"))
        .containsExactlyInAnyOrder("DE 3 2 12 2 7", "_ 2 2 2 1 1", "jp 1 0 _ 0 _");
    Input bytewise = new Group(rows, List.of("g"), List.of(), "binary");
    assertThat(rows(bytewise, "*?g BINARY")).containsExactlyInAnyOrder("de", "DE", "dE", "_", "jp");
  }

  @Test
  void sumsAreExactUntilTheyAreRoundedOnce() {
    Input rows =
        table(
            "*id INT, g INT, f DOUBLE, d DECIMAL9.2, n BIGINT",
            "1 1 1e17 0.01 9223372036854775807",
            "2 1 3 0.01 1",
            "3 1 -1e17 0.03 -2",
            "4 2 1 _ 9223372036854775807",
            "5 2 1.0000000000000002 _ 1");
    Input sums =
        group(rows, "g", "f=sum(f)", "m=avg(f)", "d=sum(distinct d)", "e=avg(d)", "n=sum(n)");
    assertThat(rows(sums, "*?g INT, f DOUBLE, m DOUBLE, d DECIMAL38.2, e DECIMAL38.6, n BIGINT"))
        .containsExactlyInAnyOrder(
            "1 3.0 1.0 0.04 0.016667 9223372036854775806", "2 2.0 1.0 _ _ _");
  }

  @Test
  void listsAndExtremesFollowTheCollationAndThenTheKey() {
    Input rows =
        table(
            "*id INT, g INT, t CI, n INT",
            "1 1 b 2",
            "2 1 a 2",
            "3 1 _ 9",
            "4 1 B _",
            "5 1 A 1",
            "6 2 _ 0");
    Input lists =
        group(
            rows,
            "g",
            "a=array_agg(t)",
            "b=array_agg(t ORDER BY n DESC)",
            "c=array_agg(DISTINCT t IGNORE NULLS ORDER BY t DESC)",
            "d=listagg(t, '+' ORDER BY t)",
            "e=min(t)",
            "f=max(t)",
            "h=any_value(t) FILTER (WHERE id < 5)");
    assertThat(rows(lists, "*?g INT, a CI[], b CI[], c CI[], d CI, e CI, f CI, h CI"))
        .containsExactlyInAnyOrder(
            "1 [b,a,_,B,A] [_,b,a,A,B] [B,A] a+A+b+B A B B", "2 [_] [_] _ _ _ _ _");
  }

  @Test
  void aListPastItsLimitIsNull() {
    String[] many =
        IntStream.rangeClosed(0, AggregateCall.MOST_VALUES)
            .mapToObj(n -> n + " 1")
            .toArray(String[]::new);
    Input lists =
        group(table("*id INT, g INT", many), "g", "a=array_agg(id)", "b=array_agg(distinct g)");
    assertThat(rows(lists, "*?g INT, a INT[], b INT[]")).containsExactly("1 _ [1]");
  }

  @Test
  void expressionsStandInsideAndAroundCalls() {
    Input rows = table("*id INT, g INT, n INT", "1 1 2", "2 1 0", "3 1 4", "4 2 0");
    Input groups =
        group(rows, "g", "a=g + sum(n * 2) - count(*)", "b=sum(8 / n) FILTER (WHERE n > 0)");
    assertThat(rows(groups, "*?g INT, a BIGINT, b BIGINT"))
        .containsExactlyInAnyOrder("1 10 6", "2 1 _");
  }

  @Test
  void theLatestRowBreaksTiesByItsKeyAndNullIsLeast() {
    Input rows = table("*id INT, g CI, n INT", "1 a 5", "2 A 5", "3 a _", "4 _ 1", "5 _ 2");
    String columns = "id INT, *?g CI, n INT";
    assertThat(rows(latest(rows, "g", "n", true), columns))
        .containsExactlyInAnyOrder("2 A 5", "5 _ 2");
    assertThat(rows(latest(rows, "g", "n", false), columns))
        .containsExactlyInAnyOrder("3 a _", "4 _ 1");
  }

  @Test
  void aUnionWidensItsColumnsAndTracesAKeyToItsBranch() {
    Input both = union(table("*id INT, n INT", "1 2"), table("n DECIMAL3.1, *id BIGINT", "0.5 1"));
    assertThat(rows(both, "*_shard BINARY, *id BIGINT, n DECIMAL11.1"))
        .containsExactlyInAnyOrder("one 1 2.0", "other 1 0.5");
    assertThat(trace(both, StringData.fromString("other"), 1L)).containsExactly("t1 1");
    assertThat(trace(both, StringData.fromString("none"), 1L)).isEmpty();
  }

  @Test
  void theyNestWithJoinsInAnyOrder() {
    Input customers = table("*id INT, land CI", "1 de", "2 DE", "3 _", "4 jp");
    Input orders = table("*id INT, buyer INT, n INT", "1 1 5", "2 1 6", "3 2 7", "4 3 1", "5 _ 9");
    Input totals = group(union(orders, orders), "buyer", "total=sum(n)");
    Input wide =
        new Join(
            customers, totals, "left", Map.of("id", "buyer"), null, null, 0, 0, "repair", "x_");
    Input best = new Drop(latest(wide, "land", "x_total", true), List.of("id"));
    assertThat(rows(best, "*?land CI, x_total BIGINT"))
        .containsExactlyInAnyOrder("de 22", "_ 2", "jp _");

    Input pairs =
        new Join(customers, totals, "full", Map.of("id", "buyer"), null, null, 0, 0, "repair");
    assertThat(
            rows(
                group(pairs, "land", "n=count(*)", "most=max(total)"),
                "*?land CI, n BIGINT, most BIGINT"))
        .containsExactlyInAnyOrder("DE 2 22", "_ 2 18", "jp 1 _");
    assertThat(trace(group(pairs, "land"), (Object) null))
        .containsExactlyInAnyOrder("t0 3", "t1 4", "t1 5");
  }

  @Test
  void aGroupIsTracedToItsRowsAndIsInDoubtWithoutAMirror() {
    Input rows = table("*id INT, g CI", "1 a", "2 A", "3 b");
    assertThat(trace(group(rows, "g"), StringData.fromString("a"))).containsExactly("t0 1", "t0 2");
    sources.compute(
        rows, (any, it) -> new Copy(it.schema(), it.packer(), it.rows(), true, List.of()));
    assertThat(trace(latest(rows, "g", "id", true), StringData.fromString("B")))
        .containsExactly("t0 any", "t0 3", "in doubt");
  }

  @Test
  void whatIsMadeFromAnUnknownColumnIsUnknown() {
    Input rows = table("*id INT, g INT, at INT", "1 1 _");
    sources.compute(
        rows, (any, it) -> new Copy(it.schema(), it.packer(), it.rows(), false, List.of("at")));
    Input groups = group(rows, "g", "a=max(at) + 1", "b=count(*)", "c=array_agg(id ORDER BY at)");
    assertThat(query(union(groups, groups)).unknown()).containsExactly("a", "c");
    Input replaced = new Select(rows, List.of(new Item(null, "*"), new Item("at", "g")));
    assertThat(query(replaced).unknown()).isEmpty();
    Input joined =
        new Join(rows, rows, "inner", Map.of("at", "id"), Map.of(), null, 0, 0, "repair");
    for (Input decided :
        List.of(
            new Where(groups, "a > 0"), group(rows, "at"), latest(rows, "g", "at", true), joined)) {
      assertThatThrownBy(() -> query(decided)).isInstanceOf(Query.Undecidable.class);
    }
  }

  private static Input group(Input input, String by, String... columns) {
    List<Item> items =
        Stream.of(columns)
            .map(each -> each.split("=", 2))
            .map(it -> new Item(it[0], it[1]))
            .toList();
    return new Group(input, List.of(by), items, null);
  }

  private static Input latest(Input input, String by, String orderBy, boolean descending) {
    return new Latest(input, List.of(by), List.of(orderBy), List.of(descending), null);
  }

  private static Input union(Input one, Input other) {
    return new Union("_shard", new TreeMap<>(Map.of("one", one, "other", other)));
  }

  /** Tables are named t0, t1 and so on. */
  private Input table(String columns, String... rows) {
    Schema schema = schema(columns);
    Copy copy = new Copy(schema, new Packer(schema), scratch.space(), false, List.of());
    for (String row : rows) {
      String[] texts = row.split(" ");
      Object[] values = new Object[texts.length];
      Arrays.setAll(values, i -> value(texts[i], schema.columns().get(i)));
      copy.apply(copy.packer().pack(values));
    }
    Input input = new FromHudi("t" + sources.size());
    sources.put(input, copy);
    return input;
  }

  private Query query(Input input) {
    return new Query(input, Set.of(), sources::get, COMPILER, scratch);
  }

  private List<String> rows(Input input, String columns) {
    Schema schema = schema(columns);
    Packer packer = new Packer(schema);
    List<String> rows = new ArrayList<>();
    try (Query query = query(input)) {
      query
          .rows(schema)
          .forEach((key, row) -> rows.add(text(packer.shown(row), schema.columns()::get, " ")));
    }
    return rows;
  }

  private Set<String> trace(Input input, Object... key) {
    Set<String> told = new LinkedHashSet<>();
    Map<Copy, String> names = new HashMap<>();
    sources.forEach((table, copy) -> names.put(copy, ((FromHudi) table).path()));
    Query.Blame blame =
        new Query.Blame() {
          @Override
          public void row(Copy source, byte[] own) {
            Object id = source.packer().keyRow(own)[source.schema().names().indexOf("id")];
            told.add(names.get(source) + " " + id);
          }

          @Override
          public void anyRow(Copy source) {
            told.add(names.get(source) + " any");
          }
        };
    if (!query(input).trace(KeySpelling.of(key), blame)) {
      told.add("in doubt");
    }
    return told;
  }

  private static Schema schema(String text) {
    List<Column> columns = new ArrayList<>();
    List<String> key = new ArrayList<>();
    for (String each : text.split(", ")) {
      String[] words = each.replaceAll("[*?]", "").split(" ");
      columns.add(column(words[0], words[1]).nullable(each.contains("?")));
      if (each.startsWith("*")) {
        key.add(words[0]);
      }
    }
    return new Schema(columns, key);
  }

  private static Column column(String name, String type) {
    if (type.endsWith("[]")) {
      return Column.arrayOf(column(name, type.replace("[]", "")));
    } else if (type.startsWith("DECIMAL")) {
      String[] digits = type.replace("DECIMAL", "").split("\\.");
      return new Column(
          name, Kind.DECIMAL, Integer.parseInt(digits[0]), Integer.parseInt(digits[1]), null);
    }
    String collation = Map.of("CI", "utf8mb4_general_ci", "BINARY", "binary").get(type);
    return Column.of(name, collation == null ? Kind.valueOf(type) : Kind.STRING)
        .collated(collation);
  }

  private static Object value(String text, Column column) {
    if (text.equals("_")) {
      return null;
    }
    return switch (column.kind()) {
      case INT -> Integer.valueOf(text);
      case BIGINT -> Long.valueOf(text);
      case DOUBLE -> Double.valueOf(text);
      case DECIMAL ->
          DecimalData.fromBigDecimal(new BigDecimal(text), column.precision(), column.scale());
      default -> StringData.fromString(text);
    };
  }

  private static String text(Object[] values, IntFunction<Column> columns, String between) {
    StringJoiner text = new StringJoiner(between);
    for (int i = 0; i < values.length; i++) {
      Column element = columns.apply(i).element();
      text.add(
          values[i] instanceof ArrayData array
              ? "[" + text(Rows.elements(array, element), any -> element, ",") + "]"
              : Objects.toString(values[i], "_"));
    }
    return text.toString();
  }
}
