package io.hudijoin.sink.hudi.compaction;

import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.write.Compactions;
import io.hudijoin.operator.OneInputOperator;
import io.hudijoin.progress.ProgressEntry;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.progress.Pulse;
import io.hudijoin.storage.StorageThread;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.util.Collector;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs parts of a compaction on a thread of its own, so that barriers pass meanwhile. Checkpoints
 * thus show nothing of a part that hangs, so the operator posts a note while the thread is still.
 */
public final class CompactorOperator extends OneInputOperator<CompactionPart, CompactionPart> {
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

  public CompactorOperator(TableSpec table, ProgressStore store) {
    this.table = table;
    still = store.still();
  }

  @Override
  public void open() {
    thread = new StorageThread("hudijoin-compactor");
    own(this::stopThread);
    running = new ArrayDeque<>();
    still.file(noteId()).delete();
  }

  @Override
  protected void process(CompactionPart part) {
    if (running.isEmpty()) {
      later(POLL_MILLIS, this::poll);
    }
    running.add(CompletableFuture.supplyAsync(() -> run(part), thread));
  }

  /**
   * Waits for the thread, which must not write on while the next attempt deletes its files. One
   * that does not end soon is fenced off and left behind.
   */
  private void stopThread() {
    if (!thread.stop(GIVE_UP)) {
      LOG.warn("Table {} leaves a compaction behind that hangs", table.name());
    }
    note(0);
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

  private void poll() throws InterruptedException, ExecutionException {
    while (!running.isEmpty() && running.peek().isDone()) {
      emit(running.remove().get());
    }
    Pulse current = pulse;
    note(current == null ? 0 : current.stillMillis());
    if (!running.isEmpty()) {
      later(POLL_MILLIS, this::poll);
    }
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
    return table.name() + "/" + task().getIndexOfThisSubtask();
  }

  /** Completes a compaction when all of its parts have run. A table has one at a time. */
  public static final class Finisher extends ProcessFunction<CompactionPart, Void> {
    private final TableSpec table;
    private final List<CompactionPart> done = new ArrayList<>();

    public Finisher(TableSpec table) {
      this.table = table;
    }

    @Override
    public void processElement(CompactionPart part, Context context, Collector<Void> out) {
      done.add(part);
      if (done.size() == part.of()) {
        new Compactions(table)
            .complete(
                part.instant(), done.stream().flatMap(each -> each.stats().stream()).toList());
        done.clear();
      }
    }
  }
}
