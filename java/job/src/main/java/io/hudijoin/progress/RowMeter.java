package io.hudijoin.progress;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Counts the rows that one task of a source puts out, so that a long load is seen to move between
 * its checkpoints. The count is only for show, and starts again with the task.
 */
public final class RowMeter {
  private static final int ROWS_BETWEEN_LOOKS = 1000;
  private static final long NANOS_BETWEEN_POSTS = TimeUnit.SECONDS.toNanos(1);

  private final ProgressStore store;
  private final String id;
  private long rows;
  private long postAt = System.nanoTime();

  public RowMeter(ProgressStore progress, String source, int task) {
    store = progress.meters();
    id = source + "#" + task;
  }

  /** The rows of each source that has posted any, by its id. */
  public static Map<String, Long> read(ProgressStore progress) {
    Map<String, Long> rows = new HashMap<>();
    for (String id : progress.meters().ids()) {
      String source = id.substring(0, id.lastIndexOf('#'));
      rows.merge(source, Math.max(0, progress.meters().read(id).position()), Long::sum);
    }
    return rows;
  }

  public void count() {
    if (++rows % ROWS_BETWEEN_LOOKS == 0 && System.nanoTime() - postAt >= 0) {
      store.post(id, new ProgressEntry(0, rows, Map.of()));
      postAt = System.nanoTime() + NANOS_BETWEEN_POSTS;
    }
  }
}
