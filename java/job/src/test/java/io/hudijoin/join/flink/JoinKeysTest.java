package io.hudijoin.join.flink;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudijoin.operator.rules.Key;
import io.hudijoin.plan.Term;
import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import io.hudijoin.row.Rows;
import io.hudijoin.row.Schema;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.StringData;
import org.junit.jupiter.api.Test;

class JoinKeysTest {
  private static Key key(Column column, Object... values) {
    List<Column> columns =
        IntStream.range(0, values.length).mapToObj(i -> column.named("c" + i)).toList();
    Schema schema = new Schema(columns, List.of());
    List<Term> terms =
        columns.stream().map(each -> new Term(each.name(), each.collation(), false)).toList();
    return new JoinKeys(schema, terms, null).of(new Rows(columns).row(values, false));
  }

  private static Key decimal(String value, int scale) {
    return key(
        new Column("c", Kind.DECIMAL, 30, scale, null),
        DecimalData.fromBigDecimal(new BigDecimal(value), 30, scale));
  }

  private static Key text(String collation, String... values) {
    return key(
        new Column("c", Kind.STRING, 0, 0, collation),
        Arrays.stream(values).map(StringData::fromString).toArray());
  }

  @Test
  void numbersCompareByValue() {
    assertThat(key(Column.of("c", Kind.INT), -300))
        .isEqualTo(key(Column.of("c", Kind.BIGINT), -300L))
        .isEqualTo(decimal("-300", 2));
    assertThat(decimal("1.5", 1)).isEqualTo(decimal("1.5", 4)).isNotEqualTo(decimal("1", 0));
    assertThat(decimal("18446744073709551615", 0)).isNotEqualTo(decimal("-1", 0));
  }

  @Test
  void numbersStayApartAndInOrder() {
    List<Key> keys =
        LongStream.of(Long.MIN_VALUE, -257, -256, -2, -1, 0, 1, 255, 256, Long.MAX_VALUE)
            .mapToObj(value -> key(Column.of("c", Kind.BIGINT), value))
            .toList();
    assertThat(keys).isSorted().doesNotHaveDuplicates();
  }

  @Test
  void trailingSpacesCountByTheCollation() {
    assertThat(text("utf8mb4_bin", "a ")).isEqualTo(text("utf8mb4_bin", "a"));
    assertThat(text("utf8mb4_0900_bin", "a ")).isNotEqualTo(text("utf8mb4_0900_bin", "a"));
  }

  @Test
  void columnsDoNotRunTogetherAndNullEqualsNothing() {
    assertThat(text("utf8mb4_bin", "ab", "c")).isNotEqualTo(text("utf8mb4_bin", "a", "bc"));
    assertThat(text("utf8mb4_bin", "a", null)).isNull();
  }

  @Test
  void bytesAndHashAreThoseThatSavedStateHas() {
    Key key = key(Column.of("c", Kind.INT), 258);
    assertThat(key).hasToString("820102");
    // FNV-1a of "a", from the algorithm's published test vectors.
    assertThat(new Key(new byte[] {'a'}).hashCode()).isEqualTo(0xE40C292C);
  }
}
