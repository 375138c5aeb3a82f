package io.hudijoin.hudi.write;

import io.hudijoin.hudi.Slice;
import io.hudijoin.hudi.TableClient;
import io.hudijoin.hudi.TableSpec;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieBaseFile;
import org.apache.hudi.common.model.HoodieLogFile;
import org.apache.hudi.common.model.HoodieWriteStat;

/**
 * What a table's committed log files hold, and its Parquet files lack. It is listed once, and then
 * told of each write, since listing takes a request for each partition.
 */
public final class Backlog {
  /**
   * The log files of one file group.
   *
   * @param base its base file alone
   * @param since the instant of the oldest, or null if there is none
   */
  public record Logs(Slice base, long baseBytes, long bytes, int files, String since) {
    Logs plus(long more, String instant) {
      return new Logs(
          base, baseBytes, bytes + more, files + 1, Objects.requireNonNullElse(since, instant));
    }
  }

  private final Map<FileGroup, Logs> groups = new HashMap<>();
  private int commits;

  /** A copy-on-write table has none, and is not listed. */
  public static Backlog list(TableSpec table) {
    Backlog backlog = new Backlog();
    if (table.info().layout().copyOnWrite()) {
      return backlog;
    }
    TableClient connection = new TableClient(table);
    Set<String> writes = new HashSet<>();
    for (FileSlice slice : connection.latestSlices()) {
      long baseBytes = slice.getBaseFile().map(HoodieBaseFile::getFileSize).orElse(0L);
      Logs logs = new Logs(connection.slice(slice, ""), baseBytes, 0, 0, null);
      for (HoodieLogFile log : connection.logFiles(slice)) {
        logs = logs.plus(log.getFileSize(), connection.writeOf(log));
        writes.add(connection.writeOf(log));
      }
      backlog.groups.put(new FileGroup(slice.getPartitionPath(), slice.getFileId()), logs);
    }
    backlog.commits = writes.size();
    return backlog;
  }

  /** Hears of a write that has been committed. */
  public void add(String instant, List<String> stats) {
    boolean logged = false;
    for (HoodieWriteStat file : TableClient.parseStats(stats)) {
      FileGroup group = FileGroup.of(file);
      if (Slice.isBase(file.getPath())) {
        Slice base = new Slice(group.partition(), group.fileId(), file.getPath(), List.of());
        groups.put(group, new Logs(base, file.getFileSizeInBytes(), 0, 0, null));
      } else {
        Slice none = new Slice(group.partition(), group.fileId(), null, List.of());
        Logs old = groups.getOrDefault(group, new Logs(none, 0, 0, 0, null));
        groups.put(group, old.plus(file.getFileSizeInBytes(), instant));
        logged = true;
      }
    }
    commits += logged ? 1 : 0;
  }

  /** The instant of the oldest write that is in log files alone. */
  public Optional<String> since() {
    return matching(any -> true).stream().map(Logs::since).min(Comparator.naturalOrder());
  }

  /** How many writes are. */
  public int commits() {
    return commits;
  }

  /** Among the groups that have log files. */
  public List<Logs> matching(Predicate<Logs> test) {
    return groups.values().stream().filter(logs -> logs.files > 0).filter(test).toList();
  }
}
