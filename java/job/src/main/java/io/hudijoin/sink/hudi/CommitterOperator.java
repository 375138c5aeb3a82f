package io.hudijoin.sink.hudi;

import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.write.Compactions;
import io.hudijoin.hudi.write.TableCleaner;
import io.hudijoin.progress.Effort;
import io.hudijoin.progress.ProgressEntry;
import io.hudijoin.progress.ProgressStore;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.shaded.guava31.com.google.common.collect.Iterables;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;

/**
 * The one task of a table that commits. It also plans compactions and runs the cleaner, so that
 * neither can race a commit, and it hands the plans on.
 */
final class CommitterOperator extends AbstractStreamOperator<CompactionPart>
    implements OneInputStreamOperator<Committable, CompactionPart> {
  private static final int COMMITS_PER_CLEANING = 5;

  private final TableSpec table;
  private final ProgressStore board;
  private final String id;
  private transient ListState<Committable> saved;
  private transient ListState<CommitCount> savedCount;
  private transient CommitProtocol protocol;
  private transient Compactions compactions;
  private transient TableCleaner cleaner;
  private transient Effort effort;

  CommitterOperator(TableSpec table, ProgressStore board) {
    this.table = table;
    this.board = board;
    id = ProgressStore.table(table.name());
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    effort = Effort.watch(getContainingTask().getEnvironment(), board);
    OperatorStateStore states = context.getOperatorStateStore();
    saved = states.getListState(new ListStateDescriptor<>("written", Committable.TYPE));
    savedCount = states.getListState(new ListStateDescriptor<>("standing", CommitCount.TYPE));
    long commits = Iterables.getLast(savedCount.get(), new CommitCount(0)).commits();
    long restored = context.getRestoredCheckpointId().orElse(0);
    protocol = new CommitProtocol(table, restored, saved.get(), commits);
    long posted = board.read(id).checkpoint();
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
  public void processElement(StreamRecord<Committable> element) {
    protocol.hold(element.getValue());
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
    if (after > before && table.compaction() && compactions.pending().isEmpty()) {
      compactions.plan().ifPresent(this::handOnSoon);
    }
    post(checkpoint);
    if (after / COMMITS_PER_CLEANING > before / COMMITS_PER_CLEANING) {
      cleaner.run(System.currentTimeMillis());
    }
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeQuietly(effort);
    super.close();
  }

  private void post(long checkpoint) {
    Map<String, Long> times = protocol.committedAt().map(at -> Map.of("at", at)).orElse(Map.of());
    board.post(id, new ProgressEntry(checkpoint, protocol.last().sequence(), times));
  }

  /**
   * By a timer, which does not fire once the job is stopping. The next run then takes the plan up.
   */
  private void handOnSoon(String instant) {
    getProcessingTimeService().registerTimer(0, time -> handOn(instant));
  }

  private void handOn(String instant) {
    int parts = compactions.start();
    for (int index = 0; index < parts; index++) {
      output.collect(new StreamRecord<>(new CompactionPart(instant, index, parts, List.of())));
    }
  }
}
