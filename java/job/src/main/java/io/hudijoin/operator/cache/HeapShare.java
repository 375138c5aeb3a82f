package io.hudijoin.operator.cache;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * One cache's part of the heap. Caches grow freely until together they have an eighth of it. Then
 * those that have more than an equal part must shrink.
 */
public final class HeapShare implements AutoCloseable {
  private static final Pool OF_THE_PROCESS = new Pool(Runtime.getRuntime().maxMemory() / 8);

  /** The bytes that several caches divide. */
  public record Pool(long bytes, AtomicLong taken, AtomicInteger shares) {
    public Pool(long bytes) {
      this(bytes, new AtomicLong(), new AtomicInteger());
    }
  }

  private final Pool pool;
  private long held;

  public HeapShare() {
    this(OF_THE_PROCESS);
  }

  public HeapShare(Pool pool) {
    this.pool = pool;
    pool.shares.incrementAndGet();
  }

  /** A negative number gives bytes back. */
  public void take(long bytes) {
    held += bytes;
    pool.taken.addAndGet(bytes);
  }

  boolean isExceeded() {
    return pool.taken.get() > pool.bytes && held * pool.shares.get() > pool.bytes;
  }

  /** Whether that many bytes are a small part of an equal share. */
  public boolean affords(long bytes) {
    return 4 * bytes * pool.shares.get() <= pool.bytes;
  }

  @Override
  public void close() {
    take(-held);
    pool.shares.decrementAndGet();
  }
}
