package io.hudijoin.sink;

import io.hudijoin.hudi.Compactions;
import io.hudijoin.hudi.TableSpec;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.flink.shaded.guava31.com.google.common.util.concurrent.Uninterruptibles;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Runs parts of a compaction on a thread of its own, so that barriers pass meanwhile. */
final class CompactorOperator extends AbstractStreamOperator<CompactionPart>
    implements OneInputStreamOperator<CompactionPart, CompactionPart> {
  private static final long serialVersionUID = 1L;
  private static final long POLL_MILLIS = 50;

  private final TableSpec table;
  private transient ExecutorService thread;
  private transient Queue<Future<CompactionPart>> running;

  CompactorOperator(TableSpec table) {
    this.table = table;
  }

  @Override
  public void open() {
    thread = Executors.newSingleThreadExecutor(task -> new Thread(task, "hudijoin-compactor"));
    running = new ArrayDeque<>();
  }

  @Override
  public void processElement(StreamRecord<CompactionPart> element) {
    CompactionPart part = element.getValue();
    if (running.isEmpty()) {
      pollSoon();
    }
    running.add(
        thread.submit(
            () ->
                new CompactionPart(
                    part.instant(),
                    part.index(),
                    part.of(),
                    new Compactions(table).run(part.instant(), part.index()))));
  }

  private void pollSoon() {
    getProcessingTimeService()
        .registerTimer(
            getProcessingTimeService().getCurrentProcessingTime() + POLL_MILLIS,
            time -> {
              while (!running.isEmpty() && running.peek().isDone()) {
                output.collect(new StreamRecord<>(running.remove().get()));
              }
              if (!running.isEmpty()) {
                pollSoon();
              }
            });
  }

  /** Waits for the thread, which must not write on while the next attempt deletes its files. */
  @Override
  public void close() throws Exception {
    if (thread != null) {
      thread.shutdownNow();
      Uninterruptibles.awaitTerminationUninterruptibly(thread);
    }
    super.close();
  }
}
