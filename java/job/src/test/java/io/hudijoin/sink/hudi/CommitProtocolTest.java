package io.hudijoin.sink.hudi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.hudi.Commit;
import io.hudijoin.hudi.ReaderMarks;
import io.hudijoin.hudi.Slice;
import io.hudijoin.hudi.TableLayout;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.TestTable;
import io.hudijoin.hudi.Timeline;
import io.hudijoin.hudi.write.Compactions;
import io.hudijoin.hudi.write.FileGroup;
import io.hudijoin.hudi.write.TableCleaner;
import io.hudijoin.hudi.write.TableWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The commit protocol on a real table, with crashes. */
class CommitProtocolTest {
  /** Those of the even ids and of the odd ones. */
  private static final int[] BUCKETS = {1, 0};

  @TempDir Path folder;

  /** The steps of one checkpoint and of the compaction after it. */
  enum Step {
    OPEN_INSTANT,
    FLUSH_EARLY,
    RESERVE,
    FLUSH_FIRST_WRITER,
    FLUSH_SECOND_WRITER,
    COMPLETE_CHECKPOINT,
    WRITE_AHEAD,
    COMMIT,
    PLAN_COMPACTION,
    RUN_ONE_PART,
    COMPLETE_COMPACTION,
    CLEAN
  }

  @Tag("slow")
  @ParameterizedTest
  @EnumSource(Step.class)
  void aCrashAfterAnyStepLosesNothingAndRepeatsNothing(Step last) throws Exception {
    Sink sink = new Sink(last.ordinal());
    sink.runThrough(Step.COMMIT);
    sink.runThrough(last);
    sink.crashAndRecover();
    sink.finish();
  }

  @Tag("slow")
  @ParameterizedTest
  @CsvSource({"1, 8", "2, 9", "3, 6", "4, 6"})
  void crashesAbortedCheckpointsAndLostNoticesInAnyOrder(long seed, int version) throws Exception {
    Sink sink = new Sink(seed, TestTable.PLAIN, version);
    Random random = new Random(seed);
    for (int round = 0; round < 14; round++) {
      switch (random.nextInt(5)) {
        case 0 -> sink.runThrough(Step.FLUSH_FIRST_WRITER);
        case 1 -> sink.runThrough(Step.WRITE_AHEAD);
        case 2 -> sink.runThrough(Step.CLEAN);
        default -> {
          sink.runThrough(Step.values()[random.nextInt(Step.values().length)]);
          sink.crashAndRecover();
        }
      }
    }
    sink.finish();
  }

  @Tag("slow")
  @ParameterizedTest
  @CsvSource({
    "FLUSH_SECOND_WRITER, 6",
    "COMPLETE_CHECKPOINT, 8",
    "WRITE_AHEAD, 6",
    "WRITE_AHEAD, 8",
    "COMMIT, 9"
  })
  void copyOnWriteLosesNothingInACrash(Step last, int version) throws Exception {
    Sink sink = new Sink(last.ordinal(), new TableLayout(true, List.of()), version);
    sink.runThrough(Step.WRITE_AHEAD);
    sink.runThrough(Step.CLEAN);
    sink.runThrough(last);
    sink.crashAndRecover();
    sink.finish();
  }

  /** With -Dhudijoin.stride=1 it dies at each change, which takes minutes. */
  @Tag("slow")
  @ParameterizedTest
  @ValueSource(ints = {8, 6})
  void aDeathAtAnyChangeToAFileLosesNothingAndBlocksNothing(int version) throws Exception {
    Sink sink = new Sink(0, TestTable.PLAIN, version);
    int stride = Integer.getInteger("hudijoin.stride", 17);
    Set<Step> fatal = EnumSet.noneOf(Step.class);
    for (int changes = 1; ; changes += stride) {
      sink.finish();
      sink.crashAndRecover();
      Optional<Step> last = sink.dieAfter(changes);
      sink.crashAndRecover();
      if (last.isEmpty() && fatal.contains(Step.CLEAN)) {
        break;
      }
      assertThat(changes).isLessThan(2000);
      last.ifPresent(fatal::add);
    }
    assertThat(fatal)
        .contains(Step.COMMIT, version == 6 ? Step.FLUSH_SECOND_WRITER : Step.COMPLETE_COMPACTION);
  }

  @Test
  void checkpointsWithoutChangesMakeNoInstants() throws Exception {
    TestTable table = new TestTable(folder, 0);
    InstantBook book = new InstantBook(new Timeline(table.spec()));
    CommitProtocol protocol =
        new CommitProtocol(table.spec(), 0, List.of(), 0, any -> false, TestTable::cutAt);
    for (long checkpoint = 1; checkpoint <= 100; checkpoint++) {
      book.reserve(checkpoint);
      book.completed(checkpoint);
      protocol.completed(checkpoint);
    }
    assertThat(new Timeline(table.spec()).latestTime()).isEmpty();
  }

  @Test
  void refusesStateOlderThanTheTableAndATableOlderThanTheState() throws Exception {
    Sink sink = new Sink(0);
    sink.runThrough(Step.COMMIT);
    sink.runThrough(Step.COMMIT);
    TableSpec table = sink.table.spec();

    assertThatThrownBy(
            () -> new CommitProtocol(table, 1, List.of(), 0, any -> false, TestTable::cutAt))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining("holds checkpoint 2, but the job's saved state ends at 1");
    assertThatThrownBy(
            () -> new CommitProtocol(table, 4, List.of(), 3, any -> false, TestTable::cutAt))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining("ends at commit 2, but the job's saved state has seen commit 3");
  }

  @Test
  void refusesAClockThatIsMoreThanADayBehindTheTable() {
    Timeline timeline = new Timeline(new TestTable(folder, 0).spec());
    timeline.open(Timeline.time(System.currentTimeMillis() + Duration.ofHours(25).toMillis()));

    assertThatThrownBy(() -> new InstantBook(timeline))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining("this machine's clock");
  }

  @Test
  void aCommitterOfAnEarlierAttemptThatWakesCommitsNothing() throws Exception {
    Sink sink = new Sink(0);
    sink.runThrough(Step.WRITE_AHEAD);
    CommitProtocol woken = sink.protocol;
    sink.crashAndRecover();

    assertThatThrownBy(() -> woken.completed(Long.MAX_VALUE)).isInstanceOf(Refusal.class);
    sink.finish();
  }

  @Tag("slow")
  @ParameterizedTest
  @ValueSource(ints = {8, 6})
  void aWriterOfAnEarlierAttemptThatWakesChangesNoRow(int version) throws Exception {
    Sink sink = new Sink(0, TestTable.PLAIN, version);
    sink.runThrough(Step.COMMIT);
    String dead = sink.book.instantAfter(sink.completed);
    TableWriter woken = sink.writers[0];
    sink.crashAndRecover();
    sink.runThrough(Step.COMMIT);

    sink.table.add(woken, 100, 100);
    woken.flush(dead);
    // Its file stays. In a job, the fence keeps it from being written.
    sink.dead.remove(dead);

    sink.assertTableIsAsCommitted();
    sink.finish();
  }

  @ParameterizedTest
  @ValueSource(strings = {"deltacommit", "replacecommit"})
  void stopsAtTheNextCommitAfterAnotherToolHasWritten(String action) throws Exception {
    Sink sink = new Sink(0);
    sink.runThrough(Step.COMMIT);
    sink.table.commitAsAnotherTool(action);

    assertThatThrownBy(() -> sink.runThrough(Step.COMMIT))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining("Another tool has written the " + action);
  }

  @Test
  void refusesToGoOnIfACheckpointedWriteWasRolledBack() throws Exception {
    Sink sink = new Sink(0);
    sink.runThrough(Step.COMPLETE_CHECKPOINT);
    new Timeline(sink.table.spec()).rollBack(sink.saved.get(0).instant());

    assertThatThrownBy(sink::crashAndRecover)
        .isInstanceOf(Refusal.class)
        .hasMessageContaining("has lost the write")
        .extracting(stop -> ((Refusal) stop).cause(), stop -> ((Refusal) stop).tables())
        .containsExactly(Cause.STORAGE, List.of("t"));
  }

  /**
   * Two writers, their coordinator and the committer, called as Flink would call them. After a
   * crash the input differs from the lost attempt's, so a dead write that is committed shows.
   */
  private final class Sink {
    private final TestTable table;
    private final boolean writersCompact;
    private final Random random;
    private final Map<Integer, Integer> followed = new TreeMap<>();
    private final Set<String> dead = new HashSet<>();
    private final long[] passed = new long[2];
    private final TableWriter[] writers = new TableWriter[2];
    private Commit followedTo = Commit.NONE;
    private Map<Integer, Integer> input;
    private Map<Integer, Integer> checkpointed = Map.of();
    private Map<Integer, Integer> committed = Map.of();
    private List<Committable> saved = List.of();
    private long completed;
    private long commits;
    private long next;
    private InstantBook book;
    private CommitProtocol protocol;

    Sink(long seed) throws Exception {
      this(seed, TestTable.PLAIN, 8);
    }

    Sink(long seed, TableLayout layout, int version) throws Exception {
      table = TestTable.ofVersion(version, folder, 0, layout);
      writersCompact = version == 6 && !layout.copyOnWrite();
      random = new Random(seed);
      ReaderMarks.leave(table.spec(), "reader", Commit.NONE);
      crashAndRecover();
    }

    void crashAndRecover() throws Exception {
      book = new InstantBook(new Timeline(table.spec()));
      protocol =
          new CommitProtocol(
              table.spec(), completed, saved, commits, any -> false, TestTable::cutAt);
      dead.addAll(new Timeline(table.spec()).pending());
      Arrays.setAll(writers, i -> new TableWriter(table.spec()));
      Arrays.fill(passed, completed);
      next = completed;
      input = new TreeMap<>(checkpointed);
      committed = checkpointed;
      assertTableIsAsCommitted();
    }

    /** Stopping short without a crash is a checkpoint that aborts, or whose notice never comes. */
    void runThrough(Step last) throws Exception {
      stepsThrough(last).forEach(this::run);
      assertTableIsAsCommitted();
    }

    private Set<Step> stepsThrough(Step last) {
      Set<Step> steps = EnumSet.range(Step.OPEN_INSTANT, last);
      if (table.spec().info().layout().copyOnWrite() || writersCompact) {
        steps.removeAll(EnumSet.range(Step.PLAN_COMPACTION, Step.COMPLETE_COMPACTION));
      }
      return steps;
    }

    /** Returns the step that was cut short, if so many changes to files were not enough for all. */
    Optional<Step> dieAfter(int changes) throws IOException {
      try (Death death = new Death(folder, changes)) {
        for (Step step : stepsThrough(Step.CLEAN)) {
          Throwable failure = catchThrowable(() -> run(step));
          if (death.hasCome()) {
            return Optional.of(step);
          }
          assertThat(failure).isNull();
        }
      }
      return Optional.empty();
    }

    private void run(Step step) {
      Compactions compactions = new Compactions(table.spec());
      switch (step) {
        case OPEN_INSTANT -> book.instantAfter(passed[0]);
        case FLUSH_EARLY, WRITE_AHEAD -> writeAndFlush(0);
        case RESERVE -> book.reserve(++next);
        case FLUSH_FIRST_WRITER -> pass(0);
        case FLUSH_SECOND_WRITER -> pass(1);
        case COMPLETE_CHECKPOINT -> {
          saved = protocol.held();
          commits = protocol.last().sequence();
          checkpointed = Map.copyOf(input);
          completed = next;
        }
        case COMMIT -> {
          book.completed(completed);
          protocol.completed(completed);
          committed = checkpointed;
        }
        case PLAN_COMPACTION ->
            assertThat(compactions.pending().or(table::planCompaction)).isPresent();
        case RUN_ONE_PART -> {
          compactions.start();
          Uncheck.apply(compactions::run, compactions.pending().orElseThrow(), 0);
        }
        case COMPLETE_COMPACTION -> table.compact();
        case CLEAN -> new TableCleaner(table.spec()).run(System.currentTimeMillis());
      }
    }

    private void pass(int writer) {
      writeAndFlush(writer);
      // By a plan that has seen the committed files, while later ones are open.
      List<Slice> planned = writersCompact ? table.uncompacted() : List.of();
      for (FileGroup group :
          writers[writer].uncompacted(planned, bucket -> bucket == BUCKETS[writer])) {
        String instant = book.compactionAt(next);
        protocol.hold(
            new Committable(
                passed[writer], instant, writers[writer].compact(instant, group), true));
      }
      passed[writer] = next;
    }

    /** An id's parity decides its bucket, and so its writer. */
    private void writeAndFlush(int writer) {
      for (int i = 0; i < 4; i++) {
        int id = 2 * random.nextInt(4) + writer;
        Integer value = random.nextInt(3) == 0 ? null : random.nextInt();
        input.compute(id, (same, old) -> value);
        table.add(writers[writer], id, value);
      }
      String instant = book.instantAfter(passed[writer]);
      protocol.hold(new Committable(passed[writer], instant, writers[writer].flush(instant)));
    }

    private void assertTableIsAsCommitted() throws Exception {
      followedTo = table.follow(followedTo, followed);
      ReaderMarks.leave(table.spec(), "reader", followedTo);
      assertThat(table.snapshot()).isEqualTo(committed);
      assertThat(followed).isEqualTo(committed);
      assertThat(table.snapshotByHudiAlone()).isEqualTo(committed);
    }

    /** Nothing of a dead attempt is left, and each bucket is one file group. */
    void finish() throws Exception {
      runThrough(Step.CLEAN);
      List<String> pending = new Timeline(table.spec()).pending();
      assertThat(pending).isEqualTo(protocol.held().stream().map(Committable::instant).toList());
      for (String file : folder.toFile().list()) {
        assertThat(dead).noneMatch(file.replace("-", "")::contains);
      }
      try (Stream<Path> files = Files.list(folder)) {
        assertThat(
                files
                    .map(file -> file.getFileName().toString().replaceAll("^\\.|_.*", ""))
                    .filter(id -> id.startsWith("0"))
                    .distinct())
            .hasSize(2);
      }
    }
  }
}
