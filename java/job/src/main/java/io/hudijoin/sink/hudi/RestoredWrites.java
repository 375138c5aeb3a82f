package io.hudijoin.sink.hudi;

import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.Timeline;
import java.util.Collections;
import java.util.List;

/**
 * The writes that a restored checkpoint covers. A writer of base files waits until the committer
 * has committed them again, or its next file would lack their rows and hide them for good.
 */
final class RestoredWrites {
  private static final long POLL_MILLIS = 50;

  private final TableSpec table;
  private String last = "";
  private boolean committed;

  RestoredWrites(TableSpec table) {
    this.table = table;
    committed = !table.info().layout().copyOnWrite();
  }

  void wrote(String instant) {
    last = Collections.max(List.of(last, instant));
  }

  /** The newest instant that this writer, or any before the restore, has written to. */
  String last() {
    return last;
  }

  /** Blocks the first time alone. If the committer fails instead, Flink interrupts it. */
  void await() throws InterruptedException {
    while (!committed && Timeline.announced(table).instant().compareTo(last) < 0) {
      Thread.sleep(POLL_MILLIS);
    }
    committed = true;
  }
}
