package io.hudijoin.sink.hudi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.hudi.Commit;
import io.hudijoin.hudi.ReaderMarks;
import io.hudijoin.hudi.TableLayout;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.TestTable;
import io.hudijoin.hudi.Timeline;
import io.hudijoin.hudi.write.Compactions;
import io.hudijoin.hudi.write.TableCleaner;
import io.hudijoin.hudi.write.TableWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.EnumSet;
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
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The commit protocol on a real table, with crashes. */
class CommitProtocolTest {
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
  @ValueSource(longs = {1, 2})
  void crashesAbortedCheckpointsAndLostNoticesInAnyOrder(long seed) throws Exception {
    Sink sink = new Sink(seed);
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
  @EnumSource(names = {"FLUSH_SECOND_WRITER", "COMPLETE_CHECKPOINT", "WRITE_AHEAD", "COMMIT"})
  void copyOnWriteLosesNothingInACrash(Step last) throws Exception {
    Sink sink = new Sink(last.ordinal(), new TableLayout(true, List.of()));
    sink.runThrough(Step.WRITE_AHEAD);
    sink.runThrough(Step.CLEAN);
    sink.runThrough(last);
    sink.crashAndRecover();
    sink.finish();
  }

  /** With -Dhudijoin.stride=1 it dies at each change, which takes minutes. */
  @Tag("slow")
  @Test
  void aDeathAtAnyChangeToAFileLosesNothingAndBlocksNothing() throws Exception {
    Sink sink = new Sink(0);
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
    assertThat(fatal).contains(Step.COMMIT, Step.COMPLETE_COMPACTION);
  }

  @Test
  void checkpointsWithoutChangesMakeNoInstants() throws Exception {
    TestTable table = new TestTable(folder, 0);
    InstantBook book = new InstantBook(new Timeline(table.spec()));
    CommitProtocol protocol = new CommitProtocol(table.spec(), 0, List.of(), 0, any -> false);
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

    assertThatThrownBy(() -> new CommitProtocol(table, 1, List.of(), 0, any -> false))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining("holds checkpoint 2, but the job's saved state ends at 1");
    assertThatThrownBy(() -> new CommitProtocol(table, 4, List.of(), 3, any -> false))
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
  @Test
  void aWriterOfAnEarlierAttemptThatWakesChangesNoRow() throws Exception {
    Sink sink = new Sink(0);
    sink.runThrough(Step.COMMIT);
    String dead = sink.book.instantAfter(sink.completed);
    TableWriter woken = sink.writers[0];
    sink.crashAndRecover();
    sink.runThrough(Step.COMMIT);

    sink.table.add(woken, 100, 100);
    woken.flush(dead);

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
    private final Random random;
    private final Map<Integer, Integer> followed = new TreeMap<>();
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
      this(seed, TestTable.PLAIN);
    }

    Sink(long seed, TableLayout layout) throws Exception {
      table = new TestTable(folder, 0, layout);
      random = new Random(seed);
      ReaderMarks.leave(table.spec(), "reader", Commit.NONE);
      crashAndRecover();
    }

    void crashAndRecover() throws Exception {
      book = new InstantBook(new Timeline(table.spec()));
      protocol = new CommitProtocol(table.spec(), completed, saved, commits, any -> false);
      Arrays.setAll(writers, i -> new TableWriter(table.spec()));
      Arrays.fill(passed, completed);
      next = completed;
      input = new TreeMap<>(checkpointed);
      committed = checkpointed;
      assertTableIsAsCommitted();
    }

    /** Stopping short without a crash is a checkpoint that aborts, or whose notice never comes. */
    void runThrough(Step last) throws Exception {
      Set<Step> steps = EnumSet.range(Step.OPEN_INSTANT, last);
      if (table.spec().info().layout().copyOnWrite()) {
        steps.removeAll(EnumSet.range(Step.PLAN_COMPACTION, Step.COMPLETE_COMPACTION));
      }
      steps.forEach(this::run);
      assertTableIsAsCommitted();
    }

    /** Returns the step that was cut short, if so many changes to files were not enough for all. */
    Optional<Step> dieAfter(int changes) throws IOException {
      try (Death death = new Death(folder, changes)) {
        for (Step step : Step.values()) {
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
            assertThat(compactions.pending().or(() -> compactions.plan(false))).isPresent();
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
    }

    /** Nothing of a dead attempt is left, and each bucket is one file group. */
    void finish() throws Exception {
      runThrough(Step.CLEAN);
      List<String> pending = new Timeline(table.spec()).pending();
      assertThat(pending).isEqualTo(protocol.held().stream().map(Committable::instant).toList());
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
