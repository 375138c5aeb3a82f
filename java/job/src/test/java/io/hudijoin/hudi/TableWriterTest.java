package io.hudijoin.hudi;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hudijoin.Refusal;
import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import io.hudijoin.row.Rows;
import io.hudijoin.row.Schema;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.RowData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TableWriterTest {
  @Test
  void aRowThatCannotBeWrittenIsNamedAndNotSkipped(@TempDir Path folder) throws Exception {
    Schema schema =
        new Schema(
            List.of(Column.of("id", Kind.INT), new Column("price", Kind.DECIMAL, 2, 0, null)),
            List.of("id"));
    TableInfo info =
        new TableInfo(TableInfo.FORMAT, "table", "job", "job", "db", "t", 1, schema, Layout.PLAIN);
    TableCreator.create(folder.toString(), info);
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
    }

    assertThatThrownBy(() -> writer.flush(instant))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining("The row with the key 100 cannot be written to table t");
  }
}
