package io.hudijoin.hudi.read;

import io.hudijoin.hudi.TableSpec;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.flink.shaded.guava31.com.google.common.collect.AbstractIterator;
import org.apache.flink.shaded.guava31.com.google.common.collect.Iterators;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;

/** The rows that some buckets have now, in no order. A few threads read ahead, a bucket each. */
public final class ParallelRows extends AbstractIterator<RowData>
    implements CloseableIterator<RowData> {
  /** Each may merge as much in memory as a compaction does. */
  private static final int MOST_THREADS = 4;

  private static final int ROWS_A_BATCH = 256;

  private final TableSpec table;
  private final List<Integer> buckets;
  private final BlockingQueue<CompletableFuture<List<RowData>>> batches =
      new ArrayBlockingQueue<>(MOST_THREADS);
  private ExecutorService threads;
  private Iterator<RowData> batch = Collections.emptyIterator();
  private int ended;

  /** It starts when the first row is asked for. */
  public ParallelRows(TableSpec table, List<Integer> buckets) {
    this.table = table;
    this.buckets = buckets;
  }

  @Override
  protected RowData computeNext() {
    if (threads == null) {
      int count = Math.min(MOST_THREADS, Runtime.getRuntime().availableProcessors());
      threads = Executors.newFixedThreadPool(count, new ExecutorThreadFactory("hudijoin-buckets"));
      buckets.forEach(bucket -> threads.submit(() -> read(bucket)));
    }
    while (!batch.hasNext()) {
      if (ended == buckets.size()) {
        return endOfData();
      }
      batch = take().iterator();
      ended += batch.hasNext() ? 0 : 1;
    }
    return batch.next();
  }

  private List<RowData> take() {
    try {
      return batches.take().join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    }
  }

  /** An empty batch ends each bucket. */
  private Void read(int bucket) throws InterruptedException {
    try (CloseableIterator<RowData> rows = SnapshotReader.rows(table, bucket)) {
      for (Iterator<List<RowData>> all = Iterators.partition(rows, ROWS_A_BATCH); all.hasNext(); ) {
        batches.put(CompletableFuture.completedFuture(all.next()));
      }
      batches.put(CompletableFuture.completedFuture(List.of()));
    } catch (InterruptedException closed) {
      throw closed;
    } catch (Exception | Error e) {
      if (!threads.isShutdown()) {
        batches.put(CompletableFuture.failedFuture(e));
      }
    }
    return null;
  }

  @Override
  public void close() {
    if (threads != null) {
      threads.shutdownNow();
    }
  }
}
