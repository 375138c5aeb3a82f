package io.hudijoin.hudi.read;

import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.rows.AvroRows;
import java.nio.file.Path;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.IndexedRecord;
import org.apache.parquet.avro.AvroParquetWriter;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.io.LocalOutputFile;

/** Hands Python the rows of a table that hudi-rs cannot read, or would misread. */
public final class Export {
  private Export() {}

  /** Writes them to a local Parquet file that does not exist yet. */
  public static void toParquet(TableSpec table, Path file) throws Exception {
    AvroRows avro = new AvroRows(table.info().schema());
    try (ParquetWriter<IndexedRecord> out =
        AvroParquetWriter.<IndexedRecord>builder(new LocalOutputFile(file))
            .withSchema(AvroRows.schema(table.info().schema()))
            .withDataModel(GenericData.get())
            .build()) {
      SnapshotReader.forEach(table, row -> out.write(avro.toAvro(row)));
    }
  }
}
