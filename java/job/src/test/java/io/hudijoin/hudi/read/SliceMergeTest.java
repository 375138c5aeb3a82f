package io.hudijoin.hudi.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hudijoin.error.Refusal;
import io.hudijoin.hudi.Commit;
import io.hudijoin.hudi.HudiOptions;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.TestTable;
import io.hudijoin.hudi.Timeline;
import io.hudijoin.hudi.write.Compactions;
import io.hudijoin.hudi.write.TableWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SliceMergeTest {
  @TempDir private Path folder;

  /** The keys of each bucket's log files take three times the least memory. */
  @Tag("slow")
  @Test
  void eachKeyEndsAsItsLastWriteEvenIfTheKeysOutgrowTheMemory() throws Exception {
    TestTable table = new TestTable(folder, 0);
    Random random = new Random(1);
    Map<Integer, Integer> model = new HashMap<>();
    Timeline timeline = new Timeline(table.spec());
    TableWriter writer = new TableWriter(table.spec());
    for (int write = 1; write <= 5; write++) {
      for (int change = 0; change < 30_000; change++) {
        int id = random.nextInt(90_000);
        Integer value = random.nextInt(5) == 0 ? null : random.nextInt();
        table.add(writer, id, model.compute(id, (same, old) -> value));
      }
      Commit commit = new Commit(write, table.begin(), 0);
      timeline.complete(commit, writer.flush(commit.instant()), TestTable.cutAt(write));
      timeline.announce(commit);
    }
    TableSpec spec = table.spec();
    Map<String, String> tight = Map.of(HudiOptions.COMPACTION_BYTES, "1");
    Compactions compactions =
        new Compactions(new TableSpec(spec.path(), spec.info(), spec.compactWithin(), 0, tight));
    String instant = table.planCompaction().orElseThrow();
    List<String> stats = new ArrayList<>();
    for (int part = compactions.start() - 1; part >= 0; part--) {
      stats.addAll(compactions.run(instant, part));
    }
    compactions.complete(instant, stats);

    assertThat(table.uncompacted()).isEmpty();
    assertThat(table.rows().size()).isEqualTo(model.size());
    assertThat(table.snapshotByHudiAlone().equals(model)).isTrue();
  }

  @Test
  void aWriteThatIsOpenStaysOutOfTheNewBaseFile() throws Exception {
    TestTable table = new TestTable(folder, 0);
    table.commit(1, 1);
    table.commit(1, 2);
    TableWriter writer = new TableWriter(table.spec());
    table.add(writer, 1, 3);
    writer.flush(table.begin());

    table.compact();

    assertThat(table.uncompacted()).isEmpty();
    assertThat(table.snapshotByHudiAlone()).isEqualTo(Map.of(1, 2));
  }

  @Test
  void aDamagedLogFileStopsTheCompactionAndItsRowsAreNotDropped() throws Exception {
    TestTable table = new TestTable(folder, 0);
    table.commit(1, 1);
    table.commit(1, 2);
    try (Stream<Path> files = Files.list(folder)) {
      Path log = files.filter(file -> file.toString().contains(".log.")).findAny().orElseThrow();
      byte[] bytes = Files.readAllBytes(log);
      Files.write(log, Arrays.copyOf(bytes, bytes.length - 20));
    }

    assertThatThrownBy(table::compact).isInstanceOf(Refusal.class).hasMessageContaining("damaged");
  }
}
