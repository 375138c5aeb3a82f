package io.hudijoin.sink.hudi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hudijoin.cut.Cut;
import io.hudijoin.cut.Doubt;
import io.hudijoin.cut.Lineage;
import io.hudijoin.cut.Position;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.TestTable;
import io.hudijoin.hudi.cut.CutLog;
import io.hudijoin.hudi.cut.WholeCommits;
import io.hudijoin.hudi.write.TableWriter;
import io.hudijoin.progress.ProgressStore;
import java.nio.file.Path;
import java.util.List;
import java.util.TreeSet;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** From the notes of a checkpoint to the commits that a reader is given, on real tables. */
class WholenessTest {
  @TempDir Path folder;
  private ProgressStore store;

  @BeforeEach
  void openRecord() {
    store = new ProgressStore(folder.resolve("progress").toString());
  }

  @Test
  void aLoadBecomesWholeWithoutAnotherCommit() {
    Sink sink = new Sink("a", "mysql");
    store.cuts().doubt(1, "mysql", 0, Doubt.LOAD);
    String load = sink.commit(1);
    assertThatThrownBy(() -> WholeCommits.newest(sink.spec())).hasMessageContaining("whole: load");

    stand(2, "mysql", 10);
    sink.finish(2);
    assertThat(WholeCommits.newest(sink.spec())).isEqualTo(load);

    stand(3, "mysql", 20);
    sink.finish(3);
    assertThat(new CutLog(sink.spec()).newestFirst()).hasSize(2);
  }

  @Test
  void tablesAreReadAtTheNewestCheckpointThatAllHaveFinishedWhole() {
    Sink busy = new Sink("busy", "mysql");
    Sink quiet = new Sink("quiet", "mysql");
    List<TableSpec> both = List.of(busy.spec(), quiet.spec());
    stand(1, "mysql", 10);
    busy.commit(1);
    String only = quiet.commit(1);
    stand(2, "mysql", 20);
    String second = busy.commit(2);
    quiet.finish(2);
    stand(3, "mysql", 30);
    String third = busy.commit(3);
    assertThat(WholeCommits.together(both, 2)).containsExactly(second, only);

    quiet.finish(3);
    stand(4, "mysql", 40);
    store.cuts().doubt(4, "quiet", 1, Doubt.HELD_ROWS);
    String fourth = busy.commit(4);
    quiet.finish(4);
    assertThat(WholeCommits.together(both, 4)).containsExactly(third, only);
    assertThat(WholeCommits.newest(busy.spec())).isEqualTo(fourth);
    assertThat(Wholeness.posted(store, "t")).contains(Cut.doubtful(Doubt.HELD_ROWS));
  }

  @Test
  void twoSourcesOfOneServerMustStandTogether() {
    Lineage lineage = lineage("t", "mysql", "mysql@1");
    stand(1, "mysql", 10);
    assertThat(lineage.at(1, store.cuts()).doubt()).isEqualTo(Doubt.UNKNOWN);
    stand(1, "mysql@1", 9);
    assertThat(lineage.at(1, store.cuts()).doubt()).isEqualTo(Doubt.LOAD);
    stand(1, "mysql@1", 10);
    assertThat(lineage.at(1, store.cuts()).isWhole()).isTrue();
  }

  @Test
  void ofTwoWritesThatOneCheckpointCommitsOnlyTheLaterIsWhole() {
    Sink sink = new Sink("a", "mysql");
    stand(2, "mysql", 10);
    sink.write(0);
    sink.commit(2);
    assertThat(new CutLog(sink.spec()).newestFirst().map(entry -> entry.cut().doubt()))
        .containsExactly(null, Doubt.UNKNOWN);
  }

  @Test
  void theNotesOfAnotherPlansCheckpointSayNothing() {
    TableSpec table = new TestTable(folder.resolve("a"), 0).spec();
    Lineage lineage = lineage("a", "mysql");
    stand(5, "mysql", 10);
    assertThat(new Wholeness(table, lineage, store, 5, lineage.digest()).at(5).isWhole()).isTrue();
    int other = lineage("a", "mysql@1").digest();
    assertThat(new Wholeness(table, lineage, store, 5, other).at(5).isWhole()).isFalse();
  }

  private void stand(long checkpoint, String source, long offset) {
    store.cuts().stand(checkpoint, new Position(source, "db:3306", "log.1", offset, null, null));
  }

  private static Lineage lineage(String table, String... sources) {
    TreeSet<String> parts = new TreeSet<>(List.of(sources));
    parts.add(table);
    return new Lineage(new TreeSet<>(List.of(sources)), parts, null);
  }

  /** A table's committer, called as its operator would. */
  private final class Sink {
    private final TestTable table;
    private final TableWriter writer;
    private final Wholeness wholeness;
    private final CommitProtocol protocol;

    Sink(String name, String source) {
      table = new TestTable(folder.resolve(name), 0);
      writer = new TableWriter(spec());
      wholeness = new Wholeness(spec(), lineage(name, source), store, 0, 0);
      protocol = new CommitProtocol(spec(), 0, List.of(), 0, any -> false, wholeness::at);
    }

    TableSpec spec() {
      return table.spec();
    }

    String write(long after) {
      String instant = table.begin();
      table.add(writer, 1, 1);
      protocol.hold(new Committable(after, instant, writer.flush(instant)));
      return instant;
    }

    String commit(long checkpoint) {
      String instant = write(checkpoint - 1);
      finish(checkpoint);
      return instant;
    }

    void finish(long checkpoint) {
      protocol.completed(checkpoint);
      wholeness.finish(checkpoint, protocol.last());
    }
  }
}
