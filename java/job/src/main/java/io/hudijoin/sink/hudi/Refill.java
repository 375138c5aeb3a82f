package io.hudijoin.sink.hudi;

import io.hudijoin.codec.Json;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.progress.CatchUp;
import io.hudijoin.progress.HeldRows;
import io.hudijoin.progress.ProgressEntry;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.row.KeyOf;
import io.hudijoin.storage.Location;
import java.io.Serializable;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A table's refill, with the notes in which its operators tell how far it is. In place, it ends
 * when the {@link UnseenRowDeleter} is done. Beside the old rows, it ends with the replace commit.
 *
 * @param since the instant of that commit, or else the latest time on the timeline before the
 *     refill
 * @param loaded tells when the table's new sources have given all their rows
 * @param holders the parts that hold rows back by the table's own key
 */
public record Refill(
    TableSpec table, String since, CatchUp loaded, Set<String> holders, ProgressStore store)
    implements Serializable {
  /** The id under which position 0 is posted, with the checkpoint at which the refill is done. */
  public static String id(String table) {
    return "sweep:" + table;
  }

  public static boolean isDone(ProgressStore store, String table) {
    return !store.read(id(table)).equals(ProgressEntry.NONE);
  }

  boolean isDone() {
    return isDone(store, table.name());
  }

  /** As {@link KeyOf#hex} gives them. The refill has not written them, and they are not gone. */
  Set<String> heldKeys() {
    return HeldRows.posted(store).stream()
        .filter(row -> holders.contains(row.part()))
        .map(HeldRows.Entry::id)
        .collect(Collectors.toSet());
  }

  boolean replaces() {
    return since.equals(table.info().since());
  }

  void finish(long checkpoint) {
    store.post(id(table.name()), new ProgressEntry(checkpoint, 0, Map.of()));
  }

  boolean isSwept() {
    return isDone() || note("swept").exists();
  }

  /** Whether a replacement has all its rows, with those that it keeps as deleted. */
  boolean hasAllRows() {
    return table.info().softDelete() == null ? loaded.poll() : isSwept();
  }

  /** Notes that one of some writers has merged the log files of its load into Parquet. */
  void merged(int task, int tasks) {
    Json.write(mergedNote(task, tasks), true);
  }

  /** Whether a replacement is fit to be swapped in, also for engines that read Parquet alone. */
  boolean mayClose(int tasks) {
    return table.compactWithin() == null
        ? hasAllRows()
        : IntStream.range(0, tasks).allMatch(task -> mergedNote(task, tasks).exists());
  }

  /**
   * Notes that one of some tasks has swept its buckets. The last to do so ends a refill in place.
   */
  void swept(int task, int tasks, long checkpoint) {
    Json.write(note(task + "-of-" + tasks), checkpoint);
    List<Long> all =
        IntStream.range(0, tasks)
            .boxed()
            .flatMap(each -> Json.read(note(each + "-of-" + tasks), Long.class).stream())
            .toList();
    if (all.size() == tasks && replaces()) {
      Json.writeSynced(note("swept"), checkpoint);
    } else if (all.size() == tasks) {
      finish(Collections.max(all));
    }
  }

  /**
   * Nothing is written under the replace commit after this checkpoint, whose barrier is to come.
   */
  void close(long checkpoint) {
    Json.writeSynced(note("closed"), checkpoint);
  }

  boolean isClosedBy(long checkpoint) {
    return Json.read(note("closed"), Long.class).filter(at -> at <= checkpoint).isPresent();
  }

  /** For an attempt that goes on from an earlier checkpoint. */
  void reopen(int tasks) {
    note("closed").delete();
    IntStream.range(0, tasks).forEach(task -> mergedNote(task, tasks).delete());
  }

  private Location mergedNote(int task, int tasks) {
    return note("merged-" + task + "-of-" + tasks);
  }

  private Location note(String name) {
    return store.file(id(table.name()) + ":" + name);
  }
}
