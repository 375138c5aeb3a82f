package io.hudijoin.verify.tap;

import io.hudijoin.codec.Json;
import io.hudijoin.verify.copy.Scratch.Space;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The verifier's end of one tap, over all of its tasks. */
public final class Line {
  /** A task holds a patch in memory, and takes one at each barrier. */
  private static final long PATCH_BYTES = 32 << 20;

  private static final int BYTES_PER_ROW = 128;

  private final Watch watch;
  private final String tap;

  /** The next segment of each task's log. */
  private final long[] segments;

  private final List<byte[]> unsent = new ArrayList<>();
  private long unsentBytes;
  private long readTo;
  private int patches;

  public Line(Watch watch, String tap, int tasks) {
    this.watch = watch;
    this.tap = tap;
    segments = new long[tasks];
  }

  /** The last checkpoint that every task has logged, or 0 if one has not begun. */
  public long logged() {
    return receipts().mapToLong(Watch.Receipt::checkpoint).min().orElseThrow();
  }

  /** Whether every task has taken every patch. */
  public boolean patched() {
    return receipts().allMatch(receipt -> receipt.patches() == patches);
  }

  /** Gives the changes up to a completed checkpoint that is logged, those of each key in order. */
  public void readTo(long checkpoint, Consumer<byte[]> changes) throws IOException {
    for (int task = 0; task < segments.length; task++) {
      Log log = new Log(watch.log(tap, task));
      long reached = readTo;
      while (reached < checkpoint) {
        reached = log.read(segments[task]++, changes);
      }
    }
    readTo = checkpoint;
  }

  /** Has the tap put out rows and deletes that were right where the reading stands. */
  public void patch(Space rows) {
    rows.forEach(
        (key, row) -> {
          unsent.add(row);
          unsentBytes += BYTES_PER_ROW + row.length;
          if (unsentBytes >= PATCH_BYTES) {
            send();
          }
        });
    if (!unsent.isEmpty()) {
      send();
    }
  }

  private void send() {
    try (Log out = new Log(watch.patch(tap, patches++))) {
      for (byte[] row : unsent) {
        out.row(row);
      }
      out.barrier(readTo);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    unsent.clear();
    unsentBytes = 0;
  }

  private Stream<Watch.Receipt> receipts() {
    return IntStream.range(0, segments.length)
        .mapToObj(task -> Json.read(watch.receipt(tap, task), Watch.Receipt.class))
        .map(receipt -> receipt.orElse(new Watch.Receipt(0, 0)));
  }
}
