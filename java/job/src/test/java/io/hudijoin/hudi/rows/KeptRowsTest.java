package io.hudijoin.hudi.rows;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudijoin.hudi.TableInfo;
import io.hudijoin.hudi.TestTable;
import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import io.hudijoin.row.Rows;
import io.hudijoin.row.Schema;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeptRowsTest {
  private static final Column ID = Column.of("id", Kind.INT);

  @ParameterizedTest
  @CsvSource({
    "INT, INT, 7",
    "INT, BIGINT, 7",
    "INT, DOUBLE, 7.0",
    "INT, STRING, 7",
    "INT, DECIMAL 12 2, 7.00",
    "DATE, DATETIME, 1970-01-08T00:00"
  })
  void aValueIsKeptInAWiderTypeAndANewColumnIsNull(String was, String now, String shown) {
    TableInfo old =
        new TableInfo("t", "j", "j", "db", "t", 1, schema(column(was)), TestTable.PLAIN)
            .softDeleting("gone");
    Schema next = new Schema(List.of(Column.of("more", Kind.INT), column(now), ID), List.of("id"));
    RowData row = new Rows(old.stored().schema().columns()).row(new Object[] {1, 7, true}, false);

    KeptRows kept = new KeptRows(old, next);
    assertThat(KeptRows.obstacle(old.schema(), next)).isEmpty();
    assertThat(kept.isMarked(row)).isTrue();
    assertThat(new Rows(next.columns()).get(kept.convert(row), new int[] {0, 1, 2}))
        .extracting(String::valueOf)
        .containsExactly("null", shown, "1");
  }

  @ParameterizedTest
  @CsvSource({
    "BIGINT, INT",
    "BIGINT, DOUBLE",
    "STRING, INT",
    "INT, DECIMAL 9 0",
    "DECIMAL 5 2, DECIMAL 9 1",
    "DECIMAL 5 2, DECIMAL 5 3"
  })
  void aTypeThatSomeValueDoesNotFitIsAnObstacle(String was, String now) {
    assertThat(KeptRows.obstacle(schema(column(was)), schema(column(now)))).isPresent();
  }

  @Test
  void soIsAnotherKey() {
    Schema old = schema(column("INT"));
    assertThat(KeptRows.obstacle(old, new Schema(old.columns(), List.of("id", "v")))).isPresent();
    Schema group = new Schema(List.of(ID.nullable(true)), List.of("id"));
    assertThat(KeptRows.obstacle(group, old)).isPresent();
  }

  private static Schema schema(Column value) {
    return new Schema(List.of(ID, value), List.of("id"));
  }

  private static Column column(String type) {
    String[] words = (type + " 0 0").split(" ");
    int precision = Integer.parseInt(words[1]);
    return new Column("v", Kind.valueOf(words[0]), precision, Integer.parseInt(words[2]), null);
  }
}
