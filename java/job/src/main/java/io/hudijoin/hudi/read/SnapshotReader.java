package io.hudijoin.hudi.read;

import io.hudijoin.hudi.Commit;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.Timeline;
import io.hudijoin.hudi.rows.AvroRows;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.IndexedRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.function.ThrowingConsumer;
import org.apache.parquet.avro.AvroParquetWriter;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.io.LocalOutputFile;

/** Reads the rows that any table has now. */
public final class SnapshotReader {
  private SnapshotReader() {}

  /** Each bucket is read at the newest commit, so a long reading asks for no cleaned file. */
  public static CloseableIterator<RowData> rows(TableSpec table) {
    return new ConcatenatedRows<>(
        IntStream.range(0, table.info().buckets()).boxed().toList(), bucket -> rows(table, bucket));
  }

  /** A table of another tool counts as one bucket. */
  public static CloseableIterator<RowData> rows(TableSpec table, int bucket) throws IOException {
    if (table.info().foreign()) {
      ExternalReader reader = new ExternalReader(table);
      return reader.changes(FileSnapshot.NONE, reader.view(reader.position()));
    }
    Commit newest = new Timeline(table).last();
    return newest.equals(Commit.NONE)
        ? CloseableIterator.empty()
        : new TableReader(table).newest(bucket, newest);
  }

  public static void forEach(TableSpec table, ThrowingConsumer<RowData, IOException> action)
      throws Exception {
    try (CloseableIterator<RowData> rows = rows(table)) {
      while (rows.hasNext()) {
        action.accept(rows.next());
      }
    }
  }

  /** Like {@link #position}. It is cheaper, and may be a little behind. */
  public static long announced(TableSpec table) {
    return table.info().foreign() ? position(table) : Timeline.announced(table).sequence();
  }

  /** The position that a source must reach to have read them. */
  public static long position(TableSpec table) {
    return table.info().foreign()
        ? new ExternalReader(table).position()
        : new Timeline(table).last().sequence();
  }

  /** Writes the rows to a new local Parquet file, for a table that hudi-rs would misread. */
  public static void toParquet(TableSpec table, Path file) throws Exception {
    AvroRows avro = new AvroRows(table.info().schema());
    try (ParquetWriter<IndexedRecord> out =
        AvroParquetWriter.<IndexedRecord>builder(new LocalOutputFile(file))
            .withSchema(AvroRows.schema(table.info().schema()))
            .withDataModel(GenericData.get())
            .build()) {
      forEach(table, row -> out.write(avro.toAvro(row)));
    }
  }
}
