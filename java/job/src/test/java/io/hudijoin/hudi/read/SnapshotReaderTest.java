package io.hudijoin.hudi.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hudijoin.hudi.Commit;
import io.hudijoin.hudi.TableLayout;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.TestTable;
import io.hudijoin.hudi.Timeline;
import io.hudijoin.hudi.write.TableCleaner;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.generic.GenericRecord;
import org.apache.parquet.avro.AvroParquetReader;
import org.apache.parquet.hadoop.ParquetReader;
import org.apache.parquet.io.LocalInputFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A real table's rows at earlier times, read as one of our own and as another tool's. */
class SnapshotReaderTest {
  @TempDir Path folder;
  @TempDir Path scratch;

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void eachCommitIsReadBackAcrossACompaction(boolean copyOnWrite) throws Exception {
    TestTable table = new TestTable(folder, 0, new TableLayout(copyOnWrite, List.of()));
    table.commit(1, 9);
    Commit first = table.commit(1, 10);
    String open = table.begin();
    if (!copyOnWrite) {
      assertThat(table.planCompaction()).isPresent();
    }
    String whileOpen = new Timeline(table.spec()).newInstant();
    Commit second = table.finish(open, 1, 11);
    if (!copyOnWrite) {
      table.compact();
    }
    Commit third = table.commit(3, 30);
    table.commit(1, null);

    for (TableSpec spec : bothWays(table)) {
      assertThat(read(spec, first.instant(), "value")).isEqualTo(Map.of(1, "10"));
      assertThat(read(spec, whileOpen, "value")).isEqualTo(Map.of(1, "10"));
      assertThat(read(spec, second.instant(), "value")).isEqualTo(Map.of(1, "11"));
      assertThat(read(spec, third.instant(), "_hoodie_commit_time"))
          .isEqualTo(Map.of(1, second.instant(), 3, third.instant()));
      assertThat(read(spec, Timeline.END, "value")).isEqualTo(Map.of(3, "30"));
      assertThat(read(spec, null, "_hoodie_record_key")).isEqualTo(Map.of(3, "3"));
      assertThatThrownBy(() -> read(spec, Timeline.time(0), "value"))
          .hasMessageContaining("keeps no commit that old");
    }
  }

  @Test
  void aTimeWhoseFilesAreCleanedIsRefusedAndNotReadAsEmpty() throws Exception {
    TestTable table = new TestTable(folder, 0);
    Commit first = table.commit(1, 0);
    for (int next = 1; next <= 3; next++) {
      table.commit(1, next);
      table.compact();
    }
    // With Hudi's usual options, the first commit is not archived.
    new TableCleaner(TableSpec.forReading(folder.toString(), table.spec().info()))
        .run(System.currentTimeMillis() + 1);

    for (TableSpec spec : bothWays(table)) {
      assertThatThrownBy(() -> read(spec, first.instant(), "value"))
          .hasMessageContaining("may have been cleaned");
      assertThat(read(spec, Timeline.END, "value")).isEqualTo(Map.of(1, "3"));
    }
  }

  private List<TableSpec> bothWays(TestTable table) {
    String path = folder.toString();
    return List.of(table.spec(), TableSpec.forReading(path, ExternalTable.describe(path).get()));
  }

  /** One column as text, by id. */
  private Map<Integer, String> read(TableSpec table, String asOf, String column) throws Exception {
    Path file = scratch.resolve("rows.parquet");
    Files.deleteIfExists(file);
    SnapshotReader.toParquet(table, file, asOf, column.startsWith("_hoodie_"));
    Map<Integer, String> values = new HashMap<>();
    try (ParquetReader<GenericRecord> rows =
        AvroParquetReader.<GenericRecord>builder(new LocalInputFile(file)).build()) {
      for (GenericRecord row = rows.read(); row != null; row = rows.read()) {
        assertThat(values.put((Integer) row.get("id"), row.get(column).toString())).isNull();
      }
    }
    return values;
  }
}
