package io.hudijoin.progress;

import io.hudijoin.codec.Json;
import io.hudijoin.cut.Doubt;
import io.hudijoin.error.Cause;
import io.hudijoin.storage.Location;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.shaded.guava31.com.google.common.collect.Streams;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The rows that one task holds back. They are part of its checkpoint, and are posted ahead of each
 * barrier, so no commit is newer than the list. All changes of a key must pass that task.
 */
public final class HeldRows {
  private static final Logger LOG = LoggerFactory.getLogger(HeldRows.class);
  private static final int MOST_OF_A_PART = 1000;
  private static final String NOTE = ":held:";

  /**
   * The stored form.
   *
   * @param part the id of a scan, or of a written table
   * @param id tells the row from the others of its part
   */
  public record Entry(String part, String id, HeldRow row) {}

  private final ProgressStore store;
  private final int task;
  private final Location note;
  private final ListState<String> saved;
  private final Map<String, Map<String, Entry>> parts = new TreeMap<>();
  private boolean changed;

  /** {@code isOwn} picks the entries of this task from those that all tasks have saved. */
  public HeldRows(
      ProgressStore store,
      String operator,
      TaskInfo task,
      OperatorStateStore states,
      Predicate<Entry> isOwn)
      throws Exception {
    this.store = store;
    this.task = task.getIndexOfThisSubtask();
    note = store.file(operator + NOTE + task.getIndexOfThisSubtask());
    saved = states.getUnionListState(new ListStateDescriptor<>("held rows", Types.STRING));
    Streams.stream(saved.get())
        .map(json -> Json.parse(json, Entry.class))
        .filter(isOwn)
        .forEach(this::put);
    post();
    if (task.getIndexOfThisSubtask() == 0) {
      dropNotesOfFormerTasks(operator + NOTE, task.getNumberOfParallelSubtasks());
    }
  }

  /** All that the job's tasks have posted. */
  public static List<Entry> posted(ProgressStore store) {
    return store.ids().stream()
        .filter(id -> id.matches("(?s).*" + NOTE + "\\d+"))
        .sorted()
        .flatMap(id -> Json.read(store.file(id), Entry[].class).stream().flatMap(Stream::of))
        .toList();
  }

  /** Refuses to hold too many. {@code table} is what that refusal is about. */
  public void hold(Entry entry, String table) {
    if (!holdsAny(entry.part)) {
      LOG.info("Changes of {} are held back. The status lists them", table);
    }
    put(entry);
    if (parts.get(entry.part).size() > MOST_OF_A_PART) {
      throw Cause.BAD_ROW
          .refusal(
              "More than %,d rows of %s would be held back. The last: %s"
                  .formatted(MOST_OF_A_PART, table, entry.row.cause()),
              entry.row.fix()
                  + " Then `submit JOB --refill TABLE`, unless you have changed its query.")
          .about(table);
    }
  }

  public boolean holdsAny(String part) {
    return parts.containsKey(part);
  }

  public void release(String part, String id) {
    if (holdsAny(part) && parts.get(part).remove(id) != null) {
      parts.remove(part, Map.of());
      changed = true;
    }
  }

  public void save(long checkpoint) throws Exception {
    parts.keySet().forEach(part -> store.cuts().doubt(checkpoint, part, task, Doubt.HELD_ROWS));
    if (changed) {
      post();
    }
  }

  private void put(Entry entry) {
    parts.computeIfAbsent(entry.part, any -> new LinkedHashMap<>()).put(entry.id, entry);
    changed = true;
  }

  private void post() throws Exception {
    List<Entry> all = parts.values().stream().flatMap(part -> part.values().stream()).toList();
    saved.update(all.stream().map(Json::print).toList());
    if (all.isEmpty()) {
      note.delete();
    } else {
      Json.write(note, all);
    }
    changed = false;
  }

  private void dropNotesOfFormerTasks(String prefix, int tasks) {
    store.remove(
        id -> id.startsWith(prefix) && NumberUtils.toInt(id.substring(prefix.length())) >= tasks);
  }
}
