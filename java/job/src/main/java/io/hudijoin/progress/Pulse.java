package io.hudijoin.progress;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileSystem.Statistics;

/**
 * Tells a thread that works from one that hangs, inside a library that reports no progress. Work on
 * rows allocates memory or moves a file's bytes. A thread that is blocked, polls or spins does next
 * to none of either, though it may take CPU time.
 */
public final class Pulse {
  private static final long BYTES_PER_BEAT = 256 << 10;
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  private final long thread = Thread.currentThread().getId();
  private final List<Statistics.StatisticsData> files;
  private long bytesAtBeat;
  private long beatAt = System.nanoTime();

  /** That of the calling thread. It counts the file systems that this process has opened by now. */
  @SuppressWarnings("deprecation")
  public Pulse() {
    files = FileSystem.getAllStatistics().stream().map(Statistics::getThreadStatistics).toList();
    bytesAtBeat = bytes();
  }

  /** The time since the last call that found the thread further on, which is 0 if this one does. */
  public synchronized long stillMillis() {
    long bytes = bytes();
    long now = System.nanoTime();
    if (bytes - bytesAtBeat >= BYTES_PER_BEAT) {
      bytesAtBeat = bytes;
      beatAt = now;
      return 0;
    }
    return Math.max(1, (now - beatAt) / 1_000_000);
  }

  private long bytes() {
    return THREADS.getThreadAllocatedBytes(thread)
        + files.stream().mapToLong(each -> each.getBytesRead() + each.getBytesWritten()).sum();
  }
}
