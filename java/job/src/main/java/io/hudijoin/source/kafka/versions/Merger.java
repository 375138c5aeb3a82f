package io.hudijoin.source.kafka.versions;

import io.hudijoin.expression.Calculation;
import io.hudijoin.plan.Node;
import io.hudijoin.row.KeyOf;
import io.hudijoin.row.Rows;
import io.hudijoin.source.kafka.format.Envelope;
import io.hudijoin.source.kafka.format.FormatOptions;
import java.io.IOException;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.flink.table.data.RowData;

/**
 * The rules for the versions of a key: a late one is dropped, and one that leaves values out is
 * completed from the key's last row. The job and its verifier both go by them.
 */
public final class Merger {
  /** What became of a version. */
  public enum Outcome {
    TAKEN,
    LATE,
    PASSED,
    /** It needs a value that is not known. Nothing has changed. */
    INCOMPLETE
  }

  /** What is remembered of one key. Either part may be null. */
  public interface Memory {
    /** Of the latest version that was given out, a delete too. */
    byte[] stamp() throws IOException;

    void setStamp(byte[] stamp) throws IOException;

    LastRow last() throws IOException;

    void setLast(LastRow last) throws IOException;
  }

  private final boolean changeLog;
  private final Stamps stamps;
  private final Rows rows;
  private final KeyOf keys;
  private final int[] all;
  private final Calculation only;
  private final Predicate<Object> placeholder;

  public Merger(Node.KafkaScan scan) {
    changeLog = Envelope.isChangeLog(scan);
    stamps = new Stamps(scan);
    rows = new Rows(scan.schema().columns());
    keys = new KeyOf(scan.schema());
    all = IntStream.range(0, scan.schema().columns().size()).toArray();
    only = scan.only();
    placeholder = new Placeholder(new FormatOptions(scan.topic()))::isStored;
  }

  /** As a {@link Version} has it. */
  public byte[] key(RowData row) {
    return Rows.bytes(keys.getKey(row));
  }

  /** Takes a key's row from a table. Without a stamp, any version that is not older replaces it. */
  public void adopt(RowData row, Memory memory) throws IOException {
    if (memory.stamp() == null) {
      memory.setStamp(stamps.floor(row));
    }
    if (changeLog) {
      memory.setLast(new LastRow(memory.stamp(), rows.pack(rows.get(row, all), false)));
    }
  }

  /** {@code changes} is given the packed upsert or delete that results, if one does. */
  public Outcome merge(Version version, Memory memory, Consumer<byte[]> changes)
      throws IOException {
    byte[] before = memory.stamp();
    LastRow now = new LastRow(version.stamp(), version.row());
    boolean passed = version.passed();
    if (changeLog) {
      LastRow last = memory.last();
      if (last != null && isDelete(last.row()) && stamps.isKeyOnly(version.stamp())) {
        // The tombstone after a delete.
        return Outcome.TAKEN;
      }
      byte[] latest = last == null ? before : last.stamp();
      boolean newest = follows(version, latest);
      LastRow next = newest ? completed(version, last, latest) : mended(last, version);
      if (next != null) {
        memory.setLast(next);
        if (next.row() != version.row()) {
          now = next;
          passed = only != null && Rows.isDelete(only.apply(rows.view(now.row())));
        }
      } else if (newest || version.lacking().length > 0) {
        return newest ? Outcome.INCOMPLETE : Outcome.LATE;
      }
    }
    if (passed) {
      return Outcome.PASSED;
    } else if (before != null && !stamps.replaces(now.stamp(), before, version.inserts())) {
      return Outcome.LATE;
    }
    memory.setStamp(stamps.after(now.stamp(), before));
    changes.accept(now.row());
    return Outcome.TAKEN;
  }

  private boolean follows(Version version, byte[] stamp) {
    return stamp == null || stamps.replaces(version.stamp(), stamp, version.inserts());
  }

  /** Null if a value is not known. */
  private LastRow completed(Version version, LastRow last, byte[] latest) {
    if (version.lacking().length == 0) {
      return new LastRow(stamps.after(version.stamp(), latest), version.row());
    }
    Object[] values = values(version.row());
    Object[] old = last == null || isDelete(last.row()) ? null : values(last.row());
    byte[][] origins = new byte[all.length][];
    for (long position : version.lacking()) {
      int column = (int) position;
      if (old != null && !placeholder.test(old[column])) {
        values[column] = old[column];
        origins[column] = Objects.requireNonNullElse(last.origin(column), last.stamp());
      } else if (version.reject() != null) {
        return null;
      }
    }
    return new LastRow(version.stamp(), rows.pack(values, false), origins);
  }

  /** A late version can be the one whose values the last row left out. Null if it is not. */
  private LastRow mended(LastRow last, Version late) {
    if (last == null || last.origins().length == 0 || isDelete(late.row())) {
      return null;
    }
    Object[] values = values(last.row());
    Object[] newer = values(late.row());
    byte[][] origins = last.origins().clone();
    boolean mended = false;
    for (int column : all) {
      if (origins[column] != null
          && follows(late, origins[column])
          && LongStream.of(late.lacking()).noneMatch(each -> each == column)) {
        values[column] = newer[column];
        origins[column] = late.stamp();
        mended = true;
      }
    }
    return mended ? new LastRow(last.stamp(), rows.pack(values, false), origins) : null;
  }

  private Object[] values(byte[] row) {
    return rows.get(rows.view(row), all);
  }

  private boolean isDelete(byte[] row) {
    return Rows.isDelete(rows.view(row));
  }
}
