package io.hudijoin.sink.hudi;

import io.hudijoin.cut.Lineage;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.hudi.Replacement;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.write.Compactions;
import io.hudijoin.hudi.write.TableCleaner;
import io.hudijoin.operator.MailboxLatency;
import io.hudijoin.operator.OneInputOperator;
import io.hudijoin.progress.Effort;
import io.hudijoin.progress.ProgressEntry;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.sink.hudi.compaction.CompactionNotes;
import io.hudijoin.sink.hudi.compaction.CompactionPart;
import io.hudijoin.sink.hudi.compaction.CompactionPlanner;
import io.hudijoin.sink.hudi.compaction.Landing;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.LongPredicate;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.shaded.guava31.com.google.common.collect.Iterables;

/**
 * The one task of a table that commits. It also plans compactions and runs the cleaner, so that
 * neither can race a commit, and it hands the plans on.
 */
final class CommitterOperator extends OneInputOperator<Committable, CompactionPart> {
  private static final int COMMITS_PER_CLEANING = 5;

  private final TableSpec table;
  private final ProgressStore store;
  private final Landing landing;
  private final Lineage lineage;
  private final String id;

  /** Null unless a replace commit is still to end a refill. */
  private Refill replacement;

  /** The checkpoints that have passed it, and are not known to be complete. */
  private final NavigableSet<Long> barriers = new TreeSet<>();

  private transient ListState<Committable> saved;
  private transient ListState<CommitCount> savedCount;
  private transient CommitProtocol protocol;
  private transient Wholeness wholeness;

  /** Null while a replacement is under way. */
  private transient CompactionPlanner planner;

  private transient TableCleaner cleaner;

  CommitterOperator(
      TableSpec table, Refill replacement, Landing landing, Lineage lineage, ProgressStore store) {
    this.lineage = lineage;
    this.landing = landing;
    this.replacement = replacement;
    this.table = table;
    this.store = store;
    id = ProgressStore.table(table.name());
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    MailboxLatency.sampleSeldom(getContainingTask());
    own(Effort.watch(getContainingTask().getEnvironment(), store));
    OperatorStateStore states = context.getOperatorStateStore();
    saved = states.getListState(new ListStateDescriptor<>("written", Committable.TYPE));
    savedCount = states.getListState(new ListStateDescriptor<>("standing", CommitCount.TYPE));
    CommitCount count = Iterables.getLast(savedCount.get(), new CommitCount(0, 0));
    long restored = context.getRestoredCheckpointId().orElse(0);
    replacement = replacement == null || replacement.isDone() ? null : replacement;
    LongPredicate closed = checkpoint -> replacement != null && replacement.isClosedBy(checkpoint);
    wholeness = new Wholeness(table, lineage, store, restored, count.lineage());
    protocol =
        new CommitProtocol(table, restored, saved.get(), count.commits(), closed, wholeness::at);
    long posted = store.read(id).checkpoint();
    if (posted > 0 && posted < restored) {
      // The last attempt died between that checkpoint and its note.
      wholeness.finish(restored, protocol.last());
      post(restored);
    }
    cleaner = new TableCleaner(table);
  }

  @Override
  public void open() {
    planner = replacement == null ? newPlanner() : null;
  }

  private CompactionPlanner newPlanner() {
    return new CompactionPlanner(
        table, new CompactionNotes(store, table.name()), landing, this::handOnSoon);
  }

  @Override
  protected void process(Committable files) {
    protocol.hold(files);
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    barriers.add(context.getCheckpointId());
    saved.update(protocol.held());
    savedCount.update(List.of(new CommitCount(protocol.last().sequence(), lineage.digest())));
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) throws Exception {
    super.notifyCheckpointComplete(checkpoint);
    long before = protocol.last().sequence();
    // A stop's savepoint can overtake a checkpoint, whose write then still gets its own position.
    barriers.add(checkpoint);
    while (!barriers.isEmpty() && barriers.first() <= checkpoint) {
      finish(barriers.pollFirst());
    }
    if (planner != null) {
      planner.look(protocol.last());
    }
    post(checkpoint);
    if (protocol.last().sequence() / COMMITS_PER_CLEANING > before / COMMITS_PER_CLEANING) {
      cleaner.run(System.currentTimeMillis());
    }
  }

  private void finish(long checkpoint) throws IOException {
    Collection<Committable> committed = protocol.completed(checkpoint);
    wholeness.finish(checkpoint, protocol.last());
    if (planner != null) {
      for (Committable files : committed) {
        if (files.compaction()) {
          planner.compacted(files.instant());
        } else {
          planner.wrote(files.instant(), files.stats());
        }
      }
    } else if (!protocol.last().precedes(table.info())) {
      Replacement.settle(table.path());
      requireLastStep();
      planner = newPlanner();
      replacement.finish(checkpoint);
      replacement = null;
    }
  }

  /**
   * Has the job planned again, with this refill unfinished, so that nothing counts as caught up.
   */
  private void requireLastStep() {
    if (table.info().halfway()) {
      throw table
          .info()
          .refusal(
              Cause.DEFINITION_CHANGED,
              "Table %s has left its old partitions, and is yet to get its new ones."
                  .formatted(table.name()),
              Refusal.refill(List.of(table.name())));
    }
  }

  private void post(long checkpoint) {
    Map<String, Long> counts =
        new HashMap<>(planner == null ? store.read(id).counts() : planner.counts());
    protocol.committedAt().ifPresent(at -> counts.put("at", at));
    store.post(id, new ProgressEntry(checkpoint, protocol.last().sequence(), counts));
  }

  /**
   * By a timer, which does not fire once the job is stopping. The next run then takes the plan up.
   */
  private void handOnSoon(String instant) {
    later(0, () -> handOn(instant));
  }

  private void handOn(String instant) {
    int parts = new Compactions(table).start();
    for (int index = 0; index < parts; index++) {
      emit(new CompactionPart(instant, index, parts, List.of()));
    }
  }
}
