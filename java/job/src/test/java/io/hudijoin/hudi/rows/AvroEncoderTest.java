package io.hudijoin.hudi.rows;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import io.hudijoin.row.RandomRows;
import io.hudijoin.row.Rows;
import io.hudijoin.row.Schema;
import io.hudijoin.row.ZeroDate;
import java.util.List;
import java.util.Random;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.IndexedRecord;
import org.apache.flink.table.data.RowData;
import org.apache.hudi.avro.HoodieAvroUtils;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.schema.HoodieSchemaUtils;
import org.junit.jupiter.api.Test;

class AvroEncoderTest {
  private static final String[] OWN = {"20260101000000000", "2026_0_1", "kü", "", "file", null};

  @Test
  void writesWhatAvroWritesForTheRecord() throws Exception {
    Random random = new Random(1);
    for (int trial = 0; trial < 100; trial++) {
      List<Column> columns = RandomRows.columns(random, "c", 12);
      columns.set(0, Column.of("id", Kind.INT).nullable(random.nextBoolean()));
      columns.set(1, Column.of("day", Kind.DATE));
      Schema schema = new Schema(columns, List.of("id"));
      AvroEncoder encoder = new AvroEncoder(schema);
      for (int id = 0; id < 10; id++) {
        Object[] values = RandomRows.values(random, columns);
        values[0] = id;
        values[1] = id == 0 ? ZeroDate.SURE.in(columns.get(1)) : values[1];
        RowData row = new Rows(columns).row(values, false);

        assertThat(encoder.encode(OWN, row).toByteArray()).isEqualTo(byAvro(schema, row));
      }
    }
  }

  private static byte[] byAvro(Schema schema, RowData row) {
    IndexedRecord plain = new AvroRows(schema).toAvro(row);
    HoodieSchema stored =
        HoodieSchemaUtils.addMetadataFields(HoodieSchema.fromAvroSchema(plain.getSchema()));
    GenericData.Record whole = new GenericData.Record(stored.toAvroSchema());
    int own = OWN.length - 1;
    for (int i = 0; i < own + row.getArity(); i++) {
      whole.put(i, i < own ? OWN[i] : plain.get(i - own));
    }
    return HoodieAvroUtils.avroToBytes(whole);
  }
}
