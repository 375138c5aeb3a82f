package io.hudijoin.hudi.read;

import io.hudijoin.hudi.Slice;
import io.hudijoin.hudi.Timeline;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.avro.generic.IndexedRecord;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.MathUtils;
import org.apache.hudi.common.model.HoodieRecord;

/**
 * Gives the rows of a slice of one of our own tables, where the last write of a key wins. It reads
 * the newest file first, and so keeps only the keys of the log files, where Hudi keeps their rows.
 * Keys that outgrow its memory are halved, and the files are read again for the other half.
 */
public final class SliceMerge {
  private static final int BYTES_PER_KEY = 96;
  private static final long LEAST_BYTES = 1 << 20;

  /** Keys of one hash cannot be parted. */
  private static final int MOST_BITS = 12;

  /**
   * The keys whose hash ends in certain bits.
   *
   * @param given how many changes of the log files an earlier pass has dealt with for these keys
   */
  private record Share(int bits, int ending, long given) {
    boolean has(String key) {
      return bits == 0 || (MathUtils.bitMix(key.hashCode()) & (1 << bits) - 1) == ending;
    }
  }

  private final SliceReader reader;
  private final Slice slice;
  private final long mostBytes;
  private final Consumer<IndexedRecord> out;
  private final Queue<Share> waiting = new ArrayDeque<>(List.of(new Share(0, 0, 0)));
  private final Set<String> seen = new HashSet<>();
  private Share share;
  private long bytes;
  private long changes;

  private SliceMerge(SliceReader reader, Slice slice, long mostBytes, Consumer<IndexedRecord> out) {
    this.reader = reader;
    this.slice = slice;
    this.mostBytes = Math.max(LEAST_BYTES, mostBytes);
    this.out = out;
  }

  /** The rows come in no particular order. */
  public static void forEach(
      SliceReader reader, Slice slice, long mostBytes, Consumer<IndexedRecord> out) {
    SliceMerge merge = new SliceMerge(reader, slice, mostBytes, out);
    try {
      while (!merge.waiting.isEmpty()) {
        merge.pass();
      }
    } catch (Exception e) {
      ExceptionUtils.rethrow(e);
    }
  }

  public static String key(IndexedRecord row) {
    return row.get(HoodieRecord.RECORD_KEY_META_FIELD_ORD).toString();
  }

  private void pass() throws Exception {
    share = waiting.remove();
    seen.clear();
    bytes = 0;
    changes = 0;
    for (int log = slice.logs().size() - 1; log >= 0; log--) {
      reader.forEachLogged(slice.logs().get(log), this::logged);
    }
    if (slice.base() != null) {
      try (CloseableIterator<IndexedRecord> rows = baseRows()) {
        while (rows.hasNext()) {
          IndexedRecord row = rows.next();
          String key = key(row);
          if (share.has(key) && !seen.contains(key)) {
            out.accept(row);
          }
        }
      }
    }
  }

  private CloseableIterator<IndexedRecord> baseRows() throws IOException {
    Slice base = new Slice(slice.partition(), slice.fileId(), slice.base(), List.of());
    return reader.rows(base, Timeline.END, row -> row);
  }

  /** The row is null for a delete. */
  private void logged(String key, IndexedRecord row) {
    changes++;
    if (!share.has(key) || !seen.add(key)) {
      return;
    }
    if (row != null && changes > share.given) {
      out.accept(row);
    }
    bytes += weight(key);
    if (bytes > mostBytes && share.bits < MOST_BITS) {
      long given = Math.max(changes, share.given);
      waiting.add(new Share(share.bits + 1, share.ending | 1 << share.bits, given));
      share = new Share(share.bits + 1, share.ending, share.given);
      seen.removeIf(each -> !share.has(each));
      bytes = seen.stream().mapToLong(SliceMerge::weight).sum();
    }
  }

  private static long weight(String key) {
    return BYTES_PER_KEY + key.length();
  }
}
