package io.hudijoin.verify.tap;

import io.hudijoin.codec.Json;
import io.hudijoin.verify.copy.Packer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.FileAlreadyExistsException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * One task's part in one watch. It cannot be resumed: after a restart the log is there already, and
 * the verifier learns of it from the receipts that stop.
 */
final class Recorder implements AutoCloseable {
  private final Watch watch;
  private final String tap;
  private final int task;
  private final Packer packer;
  private final Log log;
  private final Map<Long, Long> segmentAfter = new HashMap<>();
  private int patches;

  Recorder(Watch watch, String tap, int task, Packer packer) throws IOException {
    this.watch = watch;
    this.tap = tap;
    this.task = task;
    this.packer = packer;
    log = new Log(watch.log(tap, task));
    if (log.exists()) {
      throw new FileAlreadyExistsException(watch.log(tap, task).path());
    }
  }

  void passed(byte[] row) throws IOException {
    log.row(row);
  }

  /**
   * Notes a barrier, and returns the rows that must go out ahead of it.
   *
   * @param owned whether changes of a row's key come through this task
   */
  List<byte[]> barrier(long checkpoint, Predicate<byte[]> owned) throws IOException {
    Log patch = new Log(watch.patch(tap, patches));
    List<byte[]> rows = List.of();
    if (patch.exists()) {
      rows = stillRight(patch).stream().filter(owned).toList();
      for (byte[] row : rows) {
        log.row(row);
      }
      patches++;
    }
    segmentAfter.put(checkpoint, log.barrier(checkpoint));
    Json.write(watch.receipt(tap, task), new Watch.Receipt(checkpoint, patches));
    return rows;
  }

  /** Leaves out each key that has passed since the patch was right. */
  private List<byte[]> stillRight(Log patch) throws IOException {
    Map<ByteBuffer, byte[]> rows = new LinkedHashMap<>();
    long rightAt = patch.read(0, row -> rows.put(ByteBuffer.wrap(packer.key(row)), row));
    // This barrier only makes the rows readable. It is below every checkpoint, so others pass it.
    long end = log.barrier(-1);
    for (long segment = segmentAfter.get(rightAt); segment < end; segment++) {
      log.read(segment, row -> rows.remove(ByteBuffer.wrap(packer.key(row))));
    }
    return List.copyOf(rows.values());
  }

  @Override
  public void close() throws IOException {
    log.close();
  }
}
