package io.hudijoin.hudi.sync;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudijoin.hudi.Replacement;
import io.hudijoin.hudi.TableLayout;
import io.hudijoin.hudi.TestTable;
import io.hudijoin.hudi.Timeline;
import io.hudijoin.hudi.write.TableCleaner;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.avro.Schema;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OutlineReaderTest {
  @TempDir Path folder;
  private TestTable table;
  private OutlineReader reader;

  @BeforeEach
  void createTheTable() {
    table = new TestTable(folder, 0, new TableLayout(true, List.of("value")));
    reader = new OutlineReader(folder.toString());
  }

  @Test
  void aNewPartitionChangesItAndAnotherCommitDoesNot() {
    Outline empty = reader.read();
    assertThat(empty.columns()).extracting(Schema.Field::name).hasSize(7).endsWith("id", "value");
    table.commit(1, 10);
    Outline first = reader.read();
    table.commit(2, 10);
    assertThat(reader.read().saysTheSameAs(first)).isTrue();
    table.commit(3, 20);
    assertThat(reader.read().partitions()).containsOnly("value=10", "value=20");
  }

  @Test
  void findsThePartitionsOfCommitsThatWereArchivedUnseen() throws IOException {
    table.commit(0, 0);
    reader.read();
    for (int id = 1; id < 8; id++) {
      table.commit(id, id);
    }
    new TableCleaner(table.spec()).run(System.currentTimeMillis() + 60_000);
    assertThat(new Timeline(table.spec()).oldest().sequence()).isGreaterThan(2);
    assertThat(reader.read().partitions()).hasSize(8);
  }

  @Test
  void aReplacementShowsOnceItIsCommitted() throws IOException {
    table.commit(1, 10);
    Outline before = reader.read();
    TestTable next = table.rearranged(1, new TableLayout(true, List.of()));
    assertThat(reader.read().saysTheSameAs(before)).isTrue();
    next.finish(next.spec().info().since(), 1, 10);
    Replacement.settle(folder.toString());
    assertThat(reader.read().partitionBy()).isEmpty();
    assertThat(reader.read().partitions()).isEmpty();
  }
}
