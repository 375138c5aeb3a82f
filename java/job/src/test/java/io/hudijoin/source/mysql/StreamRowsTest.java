package io.hudijoin.source.mysql;

import static io.hudijoin.source.mysql.server.FakeServer.name;
import static org.assertj.core.api.Assertions.assertThat;

import io.hudijoin.row.Column;
import io.hudijoin.row.KeyOf;
import io.hudijoin.row.Rows;
import io.hudijoin.row.Schema;
import io.hudijoin.row.ZeroDate;
import io.hudijoin.source.mysql.Selections.Watch;
import io.hudijoin.source.mysql.server.FakeServer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.RowData;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The text that MySQL prints becomes a value of the stream, or a refusal that names its row. */
class StreamRowsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          DATE | 1970-01-02 | 1
          DATE | 0001-01-01 | -719162
          DATE | 1582-10-10 | -141432
          DATETIME(6) | 1969-12-31 23:59:59.4 | 1969-12-31T23:59:59.400
          DATETIME | 9999-12-31 23:59:59 | 9999-12-31T23:59:59
          TIMESTAMP(6) | 2026-03-08 02:30:00.000001 | 2026-03-08T02:30:00.000001
          TIME | -00:30:00 | -1800000000
          TIME(6) | -00:00:00.000001 | -1
          TIME(2) | 838:59:58.99 | 3020398990000
          DECIMAL(6,2) | -1.5 | -1.50
          BIGINT UNSIGNED | 18446744073709551615 | 18446744073709551615
          DECIMAL(65,30) | 0.100000000000000000000000000000 | 0.100000000000000000000000000000
          """)
  void aValueIsConverted(String type, String printed, String value) {
    assertThat(convert(type, "id", printed).toString()).isEqualTo(value);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          DATE | 0000-00-00
          DATETIME(3) | 0000-00-00 00:00:00.000
          """)
  void aZeroDateIsMarked(String type, String printed) {
    Column column = selection(type, "id").spec().tables().get(0).schema().column("v");
    assertThat(ZeroDate.of(convert(type, "id", printed), column)).isEqualTo(ZeroDate.SURE);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          DATE | id | 2026-00-10 | v of shop.t is 2026-00-10 in the row (id=7), which is no date
          DATETIME | id | 2026-02-30 00:00:00 | which is no date
          DECIMAL(2,1) | id | 99.5 | which is no DECIMAL
          DATE | id, v | 0000-00-00 | (id=7, v=0000-00-00), which a key cannot hold
          """)
  void aValueThatTheStreamCannotHoldIsHeldBack(
      String type, String key, String printed, String words) {
    StreamRows.Held held = StreamRows.Held.of(put(type, key, printed, false, Captured.HELD));
    assertThat(held.row().cause()).contains(words);
    assertThat(held.row().key()).startsWith("7");

    // Its delete must clear it.
    if (key.equals("id")) {
      Schema schema = selection(type, key).spec().tables().get(0).schema();
      RowData delete = new Rows(schema.columns()).view(put(type, key, printed, true, 0));
      assertThat(Rows.isDelete(delete)).isTrue();
      assertThat(new KeyOf(schema).hex(delete)).isEqualTo(held.id());
    } else {
      assertThat(StreamRows.Held.of(put(type, key, printed, true, Captured.HELD)))
          .isEqualTo(new StreamRows.Held(0, held.id(), null));
    }
  }

  private static byte[] put(String type, String key, String printed, boolean delete, int stream) {
    Map<Integer, byte[]> out = new HashMap<>();
    StreamRows.of(name("t"), selection(type, key))
        .get(0)
        .put(
            Map.<String, Object>of("id", 7L, "v", printed)::get,
            delete,
            StreamRows.UNTIMED,
            (row, to) -> out.put(to, row));
    assertThat(out).containsOnlyKeys(stream);
    return out.get(stream);
  }

  private static Object convert(String type, String key, String printed) {
    Selection selection = selection(type, key);
    byte[] packed = put(type, key, printed, false, 0);
    Rows rows = new Rows(selection.spec().tables().get(0).schema().columns());
    return rows.get(rows.view(packed), new int[] {1})[0];
  }

  private static Selection selection(String type, String key) {
    FakeServer server =
        new FakeServer().with("t", "(id INT, v %s, PRIMARY KEY (%s))".formatted(type, key));
    Watch watch = new Watch(name("t"), "t", List.of("id", "v"), List.of());
    return Selections.of(watch, server.defined.get(name("t")), false, false);
  }
}
