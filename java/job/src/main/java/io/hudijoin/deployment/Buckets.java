package io.hudijoin.deployment;

import io.hudijoin.description.JobDescription.Write;
import io.hudijoin.hudi.TableInfo;
import io.hudijoin.hudi.TableLayout;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Plan;

/**
 * How many buckets a table gets unasked. Changing that takes a refill, so it goes by its sources'
 * size.
 */
final class Buckets {
  private static final int LEAST = 4;
  private static final int MOST = 4096;

  /** A compaction rewrites a bucket whole, while a commit writes a file for each that changed. */
  private static final long ROWS = 2_000_000;

  private Buckets() {}

  static int of(Plan plan, Plan.Table table, TableLayout layout) {
    Write write = table.write();
    if (write.buckets() != null) {
      return write.buckets();
    }
    int parallelism = plan.job().parallelism();
    // The count is for each partition, and how many there are is not known.
    return layout.partitioned() ? parallelism : forRows(rows(plan, table), parallelism);
  }

  /** A large table gets a power of two, which leaves it room and divides evenly among tasks. */
  static int forRows(long rows, int parallelism) {
    int buckets = LEAST;
    while (buckets < MOST && buckets * ROWS < rows) {
      buckets *= 2;
    }
    return Math.max(buckets, parallelism);
  }

  /** A join is taken to be as large as its largest input. A topic's size is not known. */
  private static long rows(Plan plan, Plan.Table table) {
    long rows = 0;
    for (Node.MySqlScan scan : table.nodes(Node.MySqlScan.class)) {
      rows = Math.max(rows, plan.job().rowsOf(scan.origin().server(), scan.name()));
    }
    for (Node.HudiScan scan : table.nodes(Node.HudiScan.class)) {
      long read =
          plan.writer(scan)
              .map(writer -> rows(plan, writer))
              .or(() -> TableInfo.find(scan.path()).map(info -> info.buckets() * ROWS))
              .orElse(0L);
      rows = Math.max(rows, read);
    }
    return rows;
  }
}
