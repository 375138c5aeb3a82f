package io.hudijoin.hudi.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.hudijoin.error.Failures;
import io.hudijoin.error.Refusal;
import io.hudijoin.hudi.TableCreator;
import io.hudijoin.hudi.TableInfo;
import io.hudijoin.hudi.TableLayout;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.TestTable;
import io.hudijoin.hudi.Timeline;
import io.hudijoin.hudi.rows.Partitions;
import io.hudijoin.hudi.rows.RecordKeys;
import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import io.hudijoin.row.Rows;
import io.hudijoin.row.Schema;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.RowData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TableWriterTest {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRowThatCannotBeWrittenIsNamedAndNotSkipped(boolean logged, @TempDir Path folder)
      throws Exception {
    Schema schema =
        new Schema(
            List.of(Column.of("id", Kind.INT), new Column("price", Kind.DECIMAL, 2, 0, null)),
            List.of("id"));
    TableInfo info = new TableInfo("table", "job", "job", "db", "t", 1, schema, TestTable.PLAIN);

    TableCreator.create(folder.toString(), info, 8);
    TableSpec spec = TableSpec.forReading(folder.toString(), info);
    Timeline timeline = new Timeline(spec);
    String instant = timeline.newInstant();
    timeline.open(instant);
    TableWriter writer = new TableWriter(spec);
    for (int id : new int[] {7, 100, 8}) {
      RowData row =
          new Rows(schema.columns())
              .row(new Object[] {id, DecimalData.fromUnscaledLong(id, 2, 0)}, false);
      writer.add(Partitions.NONE, new RecordKeys(info).place(row), Rows.bytes(row));
      if (logged && id == 7) {
        writer.flush(instant);
      }
    }

    assertThat(Failures.find(catchThrowable(() -> writer.flush(instant)), Refusal.class).get())
        .hasMessageContaining("The row with the key 100 cannot be written to table t");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aNullKeyAndArraysWithNullsComeBackFromEveryKindOfFile(boolean copied, @TempDir Path folder)
      throws Exception {
    Column id = Column.of("id", Kind.INT).nullable(true);
    Schema schema =
        new Schema(List.of(id, Column.arrayOf(Column.of("all", Kind.BIGINT))), List.of("id"));
    TestTable table = new TestTable(folder, 0, new TableLayout(copied, List.of()), schema);
    Rows rows = new Rows(schema.columns());
    List<RowData> written = new ArrayList<>();
    for (Object[] array : new Object[][] {{1L, null}, {}, null}) {
      Integer key = written.isEmpty() ? null : written.size() * 2;
      written.add(
          rows.row(new Object[] {key, array == null ? null : new GenericArrayData(array)}, false));
      table.commit(written.get(written.size() - 1));
      assertThat(table.rows()).containsExactlyInAnyOrderElementsOf(written);
      if (!copied) {
        table.compact();
        assertThat(table.rows()).containsExactlyInAnyOrderElementsOf(written);
      }
    }
    table.commit(rows.row(new Object[2], true));
    assertThat(table.rows()).containsExactlyInAnyOrderElementsOf(written.subList(1, 3));
  }

  @ParameterizedTest
  @CsvSource({"a=x/b=y, a=X/b=y, a=X", "a=x/b=y, a=x/b=Y, b=Y"})
  void partitionsThatADiskTakesForOneAreRefused(
      String first, String second, String named, @TempDir Path folder) throws Exception {
    TestTable table = new TestTable(folder, 0, new TableLayout(false, List.of("id", "value")));
    alias(folder.resolve(".HOODIE"));
    write(table, first);
    write(table, first);
    write(table, "a=other/b=Y");
    alias(folder.resolve(second.substring(0, second.indexOf(named)) + named));

    assertThatThrownBy(() -> write(table, second))
        .isInstanceOf(Refusal.class)
        .hasMessageContainingAll(named + " of table t would share a folder", "LOWER()");
  }

  @Test
  void otherDisksKeepThemApart(@TempDir Path folder) {
    TestTable table = new TestTable(folder, 0, new TableLayout(false, List.of("id")));
    write(table, "a=x");
    Throwable stop = catchThrowable(() -> write(table, "a=X"));
    assertThat(stop != null).isEqualTo(Files.exists(folder.resolve(".HOODIE")));
  }

  /** Has a name lead to its lower case, as it does anyway on a disk that ignores case. */
  private static void alias(Path name) throws IOException {
    if (!Files.exists(name)) {
      Files.createSymbolicLink(
          name, Path.of(name.getFileName().toString().toLowerCase(Locale.ROOT)));
    }
  }

  private static void write(TestTable table, String partition) {
    TableInfo info = table.spec().info();
    RowData row = new Rows(info.schema().columns()).row(new Object[] {1, 1}, false);
    TableWriter writer = new TableWriter(table.spec());
    writer.add(partition, new RecordKeys(info).place(row), Rows.bytes(row));
    writer.flush(table.begin());
  }
}
