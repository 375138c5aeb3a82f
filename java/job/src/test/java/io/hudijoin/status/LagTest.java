package io.hudijoin.status;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudijoin.progress.CatchUp;
import io.hudijoin.progress.Effort;
import io.hudijoin.progress.ProgressEntry;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.source.SourceHandle.End;
import io.hudijoin.topology.HudiMirror;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A server, its mirror, and a wide table that reads the mirror, under a manual clock. */
class LagTest {
  private static final List<CatchUp.Stage> STAGES =
      List.of(
          new CatchUp.Stage("mirror", List.of("mysql"), List.of(), List.of("read")),
          new CatchUp.Stage("wide", List.of("read"), List.of("join"), List.of()));

  private ProgressStore store;
  private Lag lag;

  @BeforeEach
  void start(@TempDir Path folder) {
    store = new ProgressStore(folder.toString());
    lag = newRun();
  }

  @Test
  void aChangeCountsUntilTheLastTableHasCommittedIt() {
    lag.observe("mysql", end(50), 1000);
    checkpoint(1, 50, 1, 0, 0);
    assertThat(asOf(1100)).containsExactly(1000L, Lag.UNKNOWN);

    lag.observe("mysql", end(60), 2000);
    store.post("mysql", new ProgressEntry(2, 60, Map.of()));
    store.post("read", new ProgressEntry(2, 1, Map.of()));
    assertThat(asOf(2100)).containsExactly(1000L, Lag.UNKNOWN);

    checkpoint(2, 60, 2, 1, 1);
    assertThat(asOf(2200)).containsExactly(2000L, 1000L);
    checkpoint(3, 60, 2, 2, 2);
    assertThat(asOf(2300)).containsExactly(2000L, 2000L);
    assertThat(lag.read(2300).idle()).isFalse();

    lag.save(0);
    lag = newRun();
    assertThat(asOf(9000)).containsExactly(2000L, 2000L);
  }

  @Test
  void aTimeIsSavedWhenItIsFirstKnownAndThenInSteps() {
    long start = 1_800_000_000_000L;
    List<Long> saved = new ArrayList<>();
    lag.save(60_000);
    for (int step = 0; step < 4; step++) {
      lag.observe("mysql", end(50), start + step * 25_000);
      checkpoint(1 + step, 50, 1, 1, 1);
      lag.read(start + step * 25_000);
      lag.save(60_000);
      saved.add(store.read(ProgressStore.asOf("mirror")).position() - start);
    }
    assertThat(saved).containsExactly(0L, 0L, 0L, 75_000L);
  }

  @Test
  void aQuietServerIsIdleAndOneThatIsNotReadStandsStill() {
    for (int second = 1; second <= 5; second++) {
      lag.observe("mysql", end(50), second * 1000);
      checkpoint(second, 50, 1, 1, 1);
      lag.read(second * 1000 + 1);
    }
    assertThat(lag.read(5001).idle()).isTrue();
    assertThat(lag.read(5001).movedAt()).isEqualTo(5001);

    for (int second = 6; second <= 9; second++) {
      lag.observe("mysql", end(60), second * 1000);
      checkpoint(second, 50, 1, 1, 1);
      assertThat(lag.read(second * 1000 + 1).movedAt()).isEqualTo(5001);
    }
    assertThat(asOf(9001)).containsExactly(5000L, 5000L);
  }

  @Test
  void aChangeCountsUntilItsFanOutIsOver() {
    lag.observe("mysql", end(50), 1000);
    checkpoint(1, 50, 1, 1, 1);
    assertThat(asOf(1100)).containsExactly(1000L, 1000L);

    lag.observe("mysql", end(60), 2000);
    checkpoint(2, 60, 2, 2, 2);
    store.post("join", new ProgressEntry(2, 1, Map.of("rewriting", 1L)));
    assertThat(asOf(2100)).containsExactly(2000L, 1000L);

    checkpoint(3, 60, 2, 2, 3);
    assertThat(asOf(2200)).containsExactly(2000L, 2000L);
  }

  @Test
  void theSourceIsBlamedWhileCheckpointsGoOnAndOtherwiseTheCommitterThatIsBehind() {
    for (int second = 1; second <= 60; second++) {
      checkpoint(second, 50, 1, 1, 1);
      lag.read(second * 1000);
    }
    assertThat(still(60_000)).containsExactly("mysql", 1000L);

    lag.observe("mysql", end(50), 60_500);
    checkpoint(61, 50, 1, 1, 1);
    lag.read(61_000);
    store.post(ProgressStore.table("mirror"), new ProgressEntry(62, 1, Map.of()));
    lag.read(62_000);
    assertThat(still(300_000)).containsExactly(ProgressStore.table("wide"), 61_000L);
    assertThat(lag.read(300_000).tasksMovedAt()).isEqualTo(61_000);
  }

  @Test
  void aSourceWhosePositionIsHeldBackMovesWhileItsRowsAreCounted() {
    for (int second = 1; second <= 300; second += 10) {
      lag.observe("mysql", end(60), second * 1000);
      checkpoint(second, 50, 1, 1, 1);
      store.post(
          ProgressStore.live("mysql"), new ProgressEntry(0, 50, Map.of("orders", (long) second)));
      assertThat(lag.read(second * 1000).movedAt()).isEqualTo(second * 1000);
    }
  }

  @Test
  void aTaskAtWorkExcusesLateCheckpointsButNotASourceThatHadStoppedBefore() {
    lag.observe("mysql", end(50), 500);
    checkpoint(1, 50, 1, 1, 1);
    lag.read(1000);
    store.post(Effort.ID, new ProgressEntry(0, 1, Map.of()));
    assertThat(lag.read(300_000).movedAt()).isEqualTo(300_000);
    assertThat(lag.read(500_000).movedAt()).isEqualTo(300_000);

    checkpoint(2, 50, 1, 1, 1);
    store.post(Effort.ID, new ProgressEntry(0, 2, Map.of()));
    assertThat(still(600_000)).containsExactly("mysql", 1000L);
  }

  @Test
  void aCompactionCountsOnlyWhileItsThreadIsStill() {
    lag.observe("mysql", end(50), 500);
    checkpoint(1, 50, 1, 1, 1);
    store.still().post("wide/3", new ProgressEntry(0, 200_000, Map.of()));
    assertThat(still(300_000)).containsExactly(Stillness.COMPACTION + "wide", 100_000L);
    assertThat(lag.read(300_000).tasksMovedAt()).isEqualTo(300_000);

    store.still().file("wide/3").delete();
    assertThat(lag.read(300_000).movedAt()).isEqualTo(300_000);
  }

  @Test
  void aMirrorCoversTheCheckpointsThatWereCompleteBeforeWhatItHoldsWasObserved() {
    HudiMirror coverage = new HudiMirror(null, store, "mirror", false);
    Lag inCheckpoints = new Lag(store, STAGES, List.of(), ProgressStore::asOfCheckpoint);
    // A time from an earlier release, or from a clock that is far ahead, says nothing.
    store.post(ProgressStore.asOf("mirror"), new ProgressEntry(0, Long.MAX_VALUE / 2, Map.of()));
    inCheckpoints.observe("mysql", end(50), 7);
    inCheckpoints.observe("mysql", end(60), 8);
    List<Long> covered = new ArrayList<>();
    for (long position : List.of(49L, 59L, 60L)) {
      checkpoint(9 + covered.size(), position, 1, 1, 1);
      inCheckpoints.read(0);
      inCheckpoints.save(0);
      covered.add(coverage.covers(9));
    }
    assertThat(covered).containsExactly(0L, 7L, 8L);
    assertThat(coverage.covers(5)).isEqualTo(5);
  }

  private List<Object> still(long now) {
    Lag.Reading reading = lag.read(now);
    return List.of(reading.stillPart(), reading.movedAt());
  }

  private Lag newRun() {
    return new Lag(store, STAGES, List.of("mysql"), ProgressStore::asOf);
  }

  private static End end(long position) {
    return new End(position, Map.of());
  }

  private void checkpoint(long id, long binlog, long mirror, long read, long wide) {
    Map.of(
            "mysql",
            binlog,
            ProgressStore.table("mirror"),
            mirror,
            "read",
            read,
            ProgressStore.table("wide"),
            wide,
            "join",
            id)
        .forEach((part, position) -> store.post(part, new ProgressEntry(id, position, Map.of())));
  }

  private List<Long> asOf(long now) {
    Map<String, Lag.Table> tables = lag.read(now).tables();
    return List.of(tables.get("mirror").asOf(), tables.get("wide").asOf());
  }
}
