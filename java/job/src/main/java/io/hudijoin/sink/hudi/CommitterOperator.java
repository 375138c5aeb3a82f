package io.hudijoin.sink.hudi;

import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.hudi.Replacement;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.write.Compactions;
import io.hudijoin.hudi.write.TableCleaner;
import io.hudijoin.operator.OneInputOperator;
import io.hudijoin.progress.Effort;
import io.hudijoin.progress.ProgressEntry;
import io.hudijoin.progress.ProgressStore;
import java.util.List;
import java.util.Map;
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
  private final String id;

  /** Null unless a replace commit is still to end a refill. */
  private Refill replacement;

  private transient ListState<Committable> saved;
  private transient ListState<CommitCount> savedCount;
  private transient CommitProtocol protocol;
  private transient Compactions compactions;
  private transient TableCleaner cleaner;

  CommitterOperator(TableSpec table, Refill replacement, ProgressStore store) {
    this.replacement = replacement;
    this.table = table;
    this.store = store;
    id = ProgressStore.table(table.name());
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    own(Effort.watch(getContainingTask().getEnvironment(), store));
    OperatorStateStore states = context.getOperatorStateStore();
    saved = states.getListState(new ListStateDescriptor<>("written", Committable.TYPE));
    savedCount = states.getListState(new ListStateDescriptor<>("standing", CommitCount.TYPE));
    long commits = Iterables.getLast(savedCount.get(), new CommitCount(0)).commits();
    long restored = context.getRestoredCheckpointId().orElse(0);
    replacement = replacement == null || replacement.isDone() ? null : replacement;
    LongPredicate closed = checkpoint -> replacement != null && replacement.isClosedBy(checkpoint);
    protocol = new CommitProtocol(table, restored, saved.get(), commits, closed);
    long posted = store.read(id).checkpoint();
    if (posted > 0 && posted < restored) {
      // The last attempt died between that checkpoint and its note.
      post(restored);
    }
    compactions = new Compactions(table);
    cleaner = new TableCleaner(table);
  }

  @Override
  public void open() {
    compactions.pending().ifPresent(this::handOnSoon);
  }

  @Override
  protected void process(Committable files) {
    protocol.hold(files);
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    saved.update(protocol.held());
    savedCount.update(List.of(new CommitCount(protocol.last().sequence())));
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) throws Exception {
    super.notifyCheckpointComplete(checkpoint);
    long before = protocol.last().sequence();
    protocol.completed(checkpoint);
    long after = protocol.last().sequence();
    boolean replaced = replacement != null && !protocol.last().precedes(table.info());
    if (replaced) {
      Replacement.settle(table.path());
      compactions = new Compactions(table);
      requireLastStep();
    }
    boolean compacts = table.compaction() && !table.info().layout().copyOnWrite();
    if ((replaced || after > before) && compacts && compactions.pending().isEmpty()) {
      // Engines that read Parquet alone find no rows in the new file groups until then.
      compactions.plan(replaced).ifPresent(this::handOnSoon);
    }
    if (replaced) {
      replacement.finish(checkpoint);
      replacement = null;
    }
    post(checkpoint);
    if (after / COMMITS_PER_CLEANING > before / COMMITS_PER_CLEANING) {
      cleaner.run(System.currentTimeMillis());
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
    Map<String, Long> times = protocol.committedAt().map(at -> Map.of("at", at)).orElse(Map.of());
    store.post(id, new ProgressEntry(checkpoint, protocol.last().sequence(), times));
  }

  /**
   * By a timer, which does not fire once the job is stopping. The next run then takes the plan up.
   */
  private void handOnSoon(String instant) {
    later(0, () -> handOn(instant));
  }

  private void handOn(String instant) {
    int parts = compactions.start();
    for (int index = 0; index < parts; index++) {
      emit(new CompactionPart(instant, index, parts, List.of()));
    }
  }
}
