package io.hudijoin.sink.hudi;

import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.write.Compactions;
import io.hudijoin.progress.ProgressEntry;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.progress.Pulse;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs parts of a compaction on a thread of its own, so that barriers pass meanwhile. Checkpoints
 * thus show nothing of a part that hangs, so the operator posts a note while the thread is still.
 */
final class CompactorOperator extends AbstractStreamOperator<CompactionPart>
    implements OneInputStreamOperator<CompactionPart, CompactionPart> {
  private static final Logger LOG = LoggerFactory.getLogger(CompactorOperator.class);
  private static final long POLL_MILLIS = 50;
  private static final long NOTE_AFTER_MILLIS = 1000;
  private static final Duration GIVE_UP = Duration.ofSeconds(10);

  private final TableSpec table;
  private final ProgressStore still;
  private transient StorageThread thread;
  private transient volatile Pulse pulse;
  private transient Queue<Future<CompactionPart>> running;
  private transient long notedMillis;

  CompactorOperator(TableSpec table, ProgressStore board) {
    this.table = table;
    still = board.still();
  }

  @Override
  public void open() {
    thread = new StorageThread("hudijoin-compactor");
    running = new ArrayDeque<>();
    still.file(noteId()).delete();
  }

  @Override
  public void processElement(StreamRecord<CompactionPart> element) {
    CompactionPart part = element.getValue();
    if (running.isEmpty()) {
      pollSoon();
    }
    running.add(CompletableFuture.supplyAsync(() -> run(part), thread));
  }

  /**
   * Waits for the thread, which must not write on while the next attempt deletes its files. One
   * that does not end soon is fenced off and left behind.
   */
  @Override
  public void close() throws Exception {
    if (thread != null) {
      if (!thread.stop(GIVE_UP)) {
        LOG.warn("Table {} leaves a compaction behind that hangs", table.name());
      }
      IOUtils.closeQuietly(() -> note(0));
    }
    super.close();
  }

  private CompactionPart run(CompactionPart part) {
    pulse = new Pulse();
    try {
      List<String> stats = new Compactions(table).run(part.instant(), part.index());
      return new CompactionPart(part.instant(), part.index(), part.of(), stats);
    } finally {
      pulse = null;
    }
  }

  private void pollSoon() {
    getProcessingTimeService()
        .registerTimer(
            getProcessingTimeService().getCurrentProcessingTime() + POLL_MILLIS,
            time -> {
              while (!running.isEmpty() && running.peek().isDone()) {
                output.collect(new StreamRecord<>(running.remove().get()));
              }
              Pulse current = pulse;
              note(current == null ? 0 : current.stillMillis());
              if (!running.isEmpty()) {
                pollSoon();
              }
            });
  }

  /** The note's position is how long the thread has been still. It goes when the thread moves. */
  private void note(long stillMillis) {
    if (stillMillis < notedMillis) {
      still.file(noteId()).delete();
      notedMillis = 0;
    } else if (stillMillis >= notedMillis + NOTE_AFTER_MILLIS) {
      still.post(noteId(), new ProgressEntry(0, stillMillis, Map.of()));
      notedMillis = stillMillis;
    }
  }

  private String noteId() {
    return table.name() + "/" + getRuntimeContext().getTaskInfo().getIndexOfThisSubtask();
  }
}
