package io.hudijoin.expression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hudijoin.error.Refusal;
import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import io.hudijoin.row.Rows;
import io.hudijoin.row.Schema;
import io.hudijoin.row.ZeroDate;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** No number wraps around, and all that fits has the value and the type that Flink gives it. */
class ExpressionLimitsTest {
  private static final FlinkSql COMPILER = new FlinkSql();
  private static final Map<Column, Object> ROW = new LinkedHashMap<>();

  static {
    ROW.put(Column.of("a", Kind.INT), 100_000);
    ROW.put(Column.of("n", Kind.INT), 50_000);
    ROW.put(Column.of("hi", Kind.INT), Integer.MAX_VALUE);
    ROW.put(Column.of("lo", Kind.INT), Integer.MIN_VALUE);
    ROW.put(Column.of("nil", Kind.INT), null);
    ROW.put(Column.of("big", Kind.BIGINT), Long.MAX_VALUE);
    // Cut to 32 bits, it is a.
    ROW.put(Column.of("w", Kind.BIGINT), (1L << 32) + 100_000);
    ROW.put(Column.of("f", Kind.DOUBLE), 1e30);
    ROW.put(Column.of("s", Kind.STRING), StringData.fromString("4294967298"));
    putDecimal("huge", "9".repeat(38));
    putDecimal("p", "99.99");
    ROW.put(Column.of("d", Kind.DATE), 20_000);
    ROW.put(Column.of("zero", Kind.DATE), ZeroDate.SURE.in(Column.of("", Kind.DATE)));
    ROW.put(Column.of("t", Kind.DATETIME), TimestampData.fromEpochMillis(1_700_000_000_000L));
    ROW.put(Column.of("t0", Kind.DATETIME), TimestampData.fromEpochMillis(-1_700_000_000_000L));
  }

  private static void putDecimal(String name, String digits) {
    BigDecimal value = new BigDecimal(digits);
    ROW.put(
        new Column(name, Kind.DECIMAL, value.precision(), value.scale(), null),
        DecimalData.fromBigDecimal(value, value.precision(), value.scale()));
  }

  /** The type and the value, as they are after the row has been packed. */
  private static String compute(String text) {
    Schema input = new Schema(List.copyOf(ROW.keySet()), List.of("n"));
    Expression expression = COMPILER.compile(text, input.columns());
    List<Column> result = List.of(expression.result());
    Calculation calculation =
        new Calculation(
            input,
            List.of(new Step(expression, false)),
            List.of(""),
            new Schema(result, List.of()));
    Object value =
        new Rows(result)
            .get(
                calculation.apply(new Rows(input.columns()).row(ROW.values().toArray(), false)), 0);
    return expression.result().toString().strip() + " " + value;
  }

  @Tag("slow")
  @ParameterizedTest
  @ValueSource(
      strings = {
        "a * n",
        "hi + 1",
        "lo - 1",
        "-lo",
        "ABS(lo)",
        "lo / -1",
        "big + 1",
        "w * w",
        "(-big - 1) / -1",
        "a * n / n",
        "a * n > 0",
        "1 + (2 + (3 + hi))",
        "CAST(a * n AS BIGINT)",
        "TRY_CAST(a * n AS BIGINT)",
        "CASE WHEN a > 0 THEN a * n END",
        "CAST(100 AS TINYINT) + CAST(100 AS TINYINT)",
        "2147483647 + 1",
        "CAST(3000000000 AS INT)",
        "CAST(123.45 AS DECIMAL(3, 2))",
        "CAST(w AS INT)",
        "CAST(a AS SMALLINT)",
        "CAST(huge AS BIGINT)",
        "CAST(f AS BIGINT)",
        "CAST(SQRT(-f) AS INT)",
        "CAST(f AS DECIMAL(20, 0))",
        "CAST(p AS DECIMAL(3, 1))",
        "CAST(a AS DECIMAL(6, 2))",
        "CAST(s AS INT)",
        "CAST(s AS DECIMAL(5, 0))",
        "CAST(ARRAY[1, w] AS ARRAY<INT>)[1]",
        "CAST(MAP[1, w] AS MAP<INT, INT>)[1]",
        "CAST(ROW(a, w) AS ROW<x INT, y INT>) IS NULL",
        "ROUND(hi, -1)",
        "round(big, -1)",
        "ROUND(huge, -1)",
        "huge + 1",
        "huge * 10",
        "huge / 0.1",
        "SIGN(CAST(0.5 AS DECIMAL(2, 2)))",
        "TIMESTAMPDIFF(SECOND, t0, t)",
        "TIMESTAMPDIFF(SECOND, DATE '1900-01-01', d)",
        "TIMESTAMPADD(YEAR, hi, t)",
        "TIMESTAMPADD(MONTH, w, d)",
        "TIMESTAMPADD(DAY, hi, t)",
        "t + INTERVAL '1' YEAR * hi",
        "d - w * INTERVAL '1' DAY",
        "t + INTERVAL w MONTH",
        "t + CAST(w AS INTERVAL MONTH)",
        "FROM_UNIXTIME(big)",
        "TO_TIMESTAMP_LTZ(huge, 0)",
        "REGEXP_EXTRACT(s, '(4)', w)"
      })
  void aValueThatDoesNotFitIsAnErrorOfItsRow(String text) {
    assertThatThrownBy(() -> compute(text))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining("\"" + text + "\" fails on the row with the key [50000]")
        .hasMessageFindingMatch("out of the range|too large|Overflow")
        .hasMessageFindingMatch("Fix: .*CAST");
  }

  @Tag("slow")
  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '"',
      textBlock =
          """
          CAST(a AS BIGINT) * n => BIGINT 5000000000
          hi + lo => INT -1
          lo % -1 => INT 0
          nil * a => INT null
          1 + 2 * 3 -- and a comment => INT 7
          hi * p => DECIMAL(15,2) 214726889863.53
          huge - 1 => DECIMAL(38,0) 99999999999999999999999999999999999998
          f * a => DOUBLE 1.0E35
          CAST(p AS TINYINT) => INT 99
          CAST(p AS DECIMAL(4, 1)) => DECIMAL(4,1) 100.0
          CAST(hi + 0.9 AS INT) => INT 2147483647
          ROUND(p, 1) => DECIMAL(4,1) 100.0
          ROUND(p - 50, a - a) => DECIMAL(13,2) 50.00
          TRY_CAST(w AS INT) => INT null
          TRY_CAST(300 AS TINYINT) => INT null
          TRY_CAST(f AS BIGINT) => BIGINT null
          TRY_CAST(w AS DECIMAL(10, 0)) => DECIMAL(10,0) 4295067296
          hi + TRY_CAST(w AS INT) => INT null
          CASE WHEN a < 10 THEN a * n ELSE 0 END => INT 0
          CASE a + 1 WHEN 5 THEN 1 WHEN 100001 THEN 2 END => INT 2
          IF(a < 10, 2147483647 + 1, 0) => INT 0
          a IN (4295067296, 1) => BOOLEAN false
          a IN (w) => BOOLEAN false
          a + 1 IN (w, 100001) => BOOLEAN true
          a NOT IN (4295067296, 100000.4) => BOOLEAN true
          nil IN (4295067296) => BOOLEAN null
          p IN (500, 1) => BOOLEAN false
          TIMESTAMPDIFF(MINUTE, t0, t) => INT 56666666
          TIMESTAMPDIFF(YEAR, t0, t) => INT 107
          TIMESTAMPADD(DAY, a, d) => DATE 120000
          t + a * INTERVAL '1' DAY => DATETIME 2297-08-29T22:13:20
          t - INTERVAL a DAY => DATETIME 1750-01-29T22:13:20
          t - INTERVAL (a + 0) DAY => DATETIME 1750-01-29T22:13:20
          t + (INTERVAL '1' DAY - INTERVAL '1' HOUR) => DATETIME 2023-11-15T21:13:20
          FLOOR(t + INTERVAL '1' MONTH TO DAY) => DATETIME 2023-12-14T00:00
          CAST(t + INTERVAL '1' HOUR AS TIMESTAMP_LTZ(3)) => TIMESTAMP 2023-11-14T23:13:20
          EXTRACT(YEAR FROM t) + POSITION('9' IN s) => BIGINT 2026
          'é😀''\\' || TRIM(LEADING '1' FROM CAST(a + 1 AS STRING)) => STRING é😀'\\00001
          SUBSTRING(s FROM 1 + 1 FOR 2) NOT LIKE '2!%' ESCAPE '!' => BOOLEAN true
          JSON_VALUE(JSON_OBJECT('k' VALUE a + 1), '$.k' RETURNING INTEGER DEFAULT 0 ON ERROR) + 1 => INT 100002
          CAST(x'41' AS STRING) || CAST(CAST(1.5e0 AS INT) AS STRING) => STRING A1
          zero + INTERVAL '1' DAY => DATE null
          zero IS NULL => BOOLEAN true
          IFNULL(nil, a) => INT 100000
          ARRAY_CONTAINS(ARRAY[n, a], a) => BOOLEAN true
          ARRAY_JOIN(ARRAY_SORT(SPLIT(s, '9')), '-') => STRING 4-42-672-8
          CAST(CAST(t AS DATE) AS STRING) || ' extends a implements b' => STRING 2023-11-14 extends a implements b
          """)
  void anyOtherIsAsInFlink(String text, String expected) {
    assertThat(compute(text)).isEqualTo(expected);
  }

  @Test
  void integersFailJustWhereTheExactResultDoesNotFit() throws Exception {
    Map<String, BinaryOperator<BigInteger>> operations =
        Map.of(
            "+",
            BigInteger::add,
            "-",
            BigInteger::subtract,
            "*",
            BigInteger::multiply,
            "/",
            BigInteger::divide);
    long[] edges = {
      Long.MIN_VALUE, -Long.MAX_VALUE, -(1L << 32), -2, -1, 1, 2, 1L << 31, 1L << 62, Long.MAX_VALUE
    };
    List<Column> columns = List.of(Column.of("x", Kind.BIGINT), Column.of("y", Kind.BIGINT));
    for (String sign : operations.keySet()) {
      Expression expression = COMPILER.compile("x " + sign + " y", columns);
      for (long x : edges) {
        for (long y : edges) {
          BigInteger exact =
              operations.get(sign).apply(BigInteger.valueOf(x), BigInteger.valueOf(y));
          Object[] row = {x, y};
          if (exact.bitLength() < Long.SIZE) {
            assertThat(expression.formula().apply(row)).isEqualTo(exact.longValue());
          } else {
            assertThatThrownBy(() -> expression.formula().apply(row))
                .isInstanceOf(ArithmeticException.class);
          }
        }
      }
    }
  }
}
