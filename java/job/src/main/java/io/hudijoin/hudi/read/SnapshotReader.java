package io.hudijoin.hudi.read;

import io.hudijoin.hudi.Commit;
import io.hudijoin.hudi.TableClient;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.Timeline;
import io.hudijoin.hudi.rows.AvroRows;
import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import io.hudijoin.row.Schema;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.IndexedRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.function.ThrowingConsumer;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.parquet.avro.AvroParquetWriter;
import org.apache.parquet.avro.AvroWriteSupport;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.io.LocalOutputFile;

/** Reads the rows that any table has now, or had at an earlier time. */
public final class SnapshotReader {
  /** Whoever reads the Parquet file holds one row group at a time. */
  private static final long ROW_GROUP_BYTES = 16 << 20;

  private SnapshotReader() {}

  /** Each bucket is read at the newest commit, so a long reading asks for no cleaned file. */
  public static CloseableIterator<RowData> rows(TableSpec table) {
    return new ConcatenatedRows<>(buckets(table), bucket -> rows(table, bucket));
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

  /**
   * Writes the rows to a new local Parquet file, where hudi-rs cannot be trusted with them.
   *
   * @param asOf a time as the timeline spells it, or null for now
   * @param meta whether Hudi's own columns follow those of the table
   */
  public static void toParquet(TableSpec table, Path file, String asOf, boolean meta)
      throws Exception {
    TableClient connection = new TableClient(table);
    List<Column> columns = new ArrayList<>(table.info().schema().columns());
    if (meta && connection.meta().getTableConfig().populateMetaFields()) {
      HoodieRecord.HOODIE_META_COLUMNS.forEach(name -> columns.add(Column.of(name, Kind.STRING)));
    }
    Schema schema = new Schema(columns, table.info().schema().key());
    AvroRows avro = new AvroRows(schema);
    try (CloseableIterator<RowData> rows = rows(connection, asOf, avro);
        ParquetWriter<IndexedRecord> out =
            AvroParquetWriter.<IndexedRecord>builder(new LocalOutputFile(file))
                .withSchema(AvroRows.schema(schema))
                .withDataModel(GenericData.get())
                .withRowGroupSize(ROW_GROUP_BYTES)
                .config(AvroWriteSupport.WRITE_OLD_LIST_STRUCTURE, "false")
                .build()) {
      while (rows.hasNext()) {
        out.write(avro.toAvro(rows.next()));
      }
    }
  }

  private static CloseableIterator<RowData> rows(TableClient connection, String asOf, AvroRows avro)
      throws IOException {
    TableSpec table = connection.spec();
    HoodieInstant write = asOf == null ? null : TimeTravel.writeAt(connection, asOf);
    if (table.info().foreign()) {
      ExternalReader reader = new ExternalReader(table);
      return reader.rows(write == null ? reader.view(reader.position()) : reader.view(write), avro);
    }
    Commit commit =
        write == null
            ? new Timeline(table).last()
            : Timeline.commit(
                table.info(), write, Timeline.metadata(connection.reloadWrites(), write));
    if (commit.equals(Commit.NONE)) {
      return CloseableIterator.empty();
    }
    TableReader reader = new TableReader(table);
    return new ConcatenatedRows<>(
        buckets(table), bucket -> reader.snapshot(bucket, commit, asOf == null, avro::fromAvro));
  }

  private static List<Integer> buckets(TableSpec table) {
    return IntStream.range(0, table.info().buckets()).boxed().toList();
  }
}
