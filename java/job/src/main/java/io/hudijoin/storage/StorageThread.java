package io.hudijoin.storage;

import io.hudijoin.storage.fencing.Fence;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.flink.shaded.guava31.com.google.common.util.concurrent.Uninterruptibles;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;

/** A thread for calls to storage, which may hang, so that no thread of Flink's waits for them. */
public final class StorageThread implements Executor {
  private static final long IDLE_SECONDS = 2;

  private final ExecutorService pool;
  private volatile Thread thread;

  public StorageThread(String name) {
    ThreadFactory daemons = new ExecutorThreadFactory(name);
    pool =
        new ThreadPoolExecutor(
            0,
            1,
            IDLE_SECONDS,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            task -> thread = daemons.newThread(task));
  }

  @Override
  public void execute(Runnable task) {
    pool.execute(task);
  }

  public boolean isStopped() {
    return pool.isShutdown();
  }

  /** Returns false if the thread has not ended in time. It can then change no file any more. */
  public boolean stop(Duration patience) {
    pool.shutdownNow();
    boolean ended = Uninterruptibles.awaitTerminationUninterruptibly(pool, patience);
    if (!ended) {
      Fence.shutOut(thread);
    }
    return ended;
  }
}
