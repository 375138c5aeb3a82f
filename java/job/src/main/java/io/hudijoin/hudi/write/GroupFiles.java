package io.hudijoin.hudi.write;

import io.hudijoin.hudi.Slice;
import io.hudijoin.hudi.TableClient;
import io.hudijoin.hudi.Timeline;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hudi.client.WriteStatus;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.table.view.HoodieTableFileSystemView;
import org.apache.hudi.table.HoodieJavaTable;

/**
 * Writes the next file of a file group. The first is a base file, so that a load lands as Parquet.
 * Later ones are base files in a copy-on-write table, and otherwise log files.
 *
 * <p>It goes on from the files that it has written itself, committed or not. So the table must hold
 * all that the restored checkpoint covers before the first write.
 */
final class GroupFiles {
  private final TableClient connection;
  private final BaseFiles bases;
  private final LogFiles logs;
  private final Map<FileGroup, Slice> newest = new HashMap<>();
  private HoodieTableFileSystemView committed;

  GroupFiles(TableClient connection) {
    this.connection = connection;
    HoodieJavaTable<Object> table = connection.table();
    bases = new BaseFiles(connection, table);
    logs = new LogFiles(connection, table);
  }

  /** Whether the group's next file is a log file. */
  boolean logs(FileGroup group) {
    Slice old = newest(group);
    return !connection.spec().info().layout().copyOnWrite() && !isEmpty(old);
  }

  /** No key may come twice. */
  List<WriteStatus> write(String instant, FileGroup group, Stream<HoodieRecord<Object>> changes) {
    Slice old = newest(group);
    if (logs(group)) {
      return noted(instant, old, logs.write(instant, old, changes));
    }
    return noted(
        instant,
        old,
        isEmpty(old) ? bases.create(instant, group, changes) : bases.merge(instant, old, changes));
  }

  /** Merges a group's files into a base file. It must be of a replacement, or of version 6. */
  List<WriteStatus> compact(String instant, FileGroup group) {
    Slice old = newest(group);
    return noted(instant, old, bases.compact(instant, old));
  }

  /** Follows each round of writes. */
  void rest() {
    bases.rest();
    if (committed != null) {
      committed.close();
      committed = null;
    }
  }

  /** Hears of a file that an earlier attempt has written, under an instant that is open. */
  void continueFrom(FileGroup group, String file) {
    newest.put(group, newest.getOrDefault(group, empty(group)).then(file));
  }

  Slice newest(FileGroup group) {
    return newest.computeIfAbsent(group, this::listed);
  }

  /** From version 8 on, a log file needs no more than that its group has a file. */
  private List<WriteStatus> noted(String instant, Slice old, List<WriteStatus> written) {
    boolean keepsLogs =
        connection.isBeforeVersion8() || instant.equals(connection.spec().info().since());
    for (WriteStatus status : written) {
      String file = status.getStat().getPath();
      if (keepsLogs || Slice.isBase(file)) {
        continueFrom(new FileGroup(old.partition(), old.fileId()), file);
      }
    }
    return written;
  }

  private Slice listed(FileGroup group) {
    if (committed == null) {
      connection.reload();
      committed = connection.files();
    }
    return committed
        .getLatestMergedFileSliceBeforeOrOn(group.partition(), Timeline.END, group.fileId())
        .map(slice -> connection.slice(slice, Timeline.END))
        .orElse(empty(group));
  }

  private static boolean isEmpty(Slice slice) {
    return slice.base() == null && slice.logs().isEmpty();
  }

  private static Slice empty(FileGroup group) {
    return new Slice(group.partition(), group.fileId(), null, List.of());
  }
}
