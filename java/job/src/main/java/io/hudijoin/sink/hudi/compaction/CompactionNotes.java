package io.hudijoin.sink.hudi.compaction;

import io.hudijoin.codec.Json;
import io.hudijoin.hudi.Slice;
import io.hudijoin.progress.ProgressEntry;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.storage.Location;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;

/** What the job's record holds on a table's compactions: requests, plans and how far they are. */
public record CompactionNotes(ProgressStore store, String table) implements Serializable {
  /** Among the committer's counts: the number of the last request that is fulfilled. */
  static final String SERVED = "served";

  /** Likewise: when the oldest write that Parquet lacks began. It is absent if there is none. */
  static final String LOGGED_SINCE = "logged since";

  /**
   * From any process.
   *
   * @param all whether it asks for every commit, and not just for those that are overdue
   * @param load whether it waits for the table's load, and asks for that too
   */
  record Request(long number, boolean all, boolean load) {}

  /** Asks for every commit so far. Gives the number that {@link #hasServed} takes. */
  public long askForAll() {
    return ask(true, false);
  }

  /**
   * Asks for the table's load and all that is overdue. A topic's load has no end of its own, so the
   * first time all counts as the load.
   */
  public long askForDue() {
    return ask(served() == 0, true);
  }

  /** It adds to a request that is still open. */
  private long ask(boolean all, boolean load) {
    long served = served();
    Request open =
        request().filter(it -> it.number > served).orElse(new Request(served, false, false));
    Json.write(note("request"), new Request(open.number + 1, all || open.all, load || open.load));
    return open.number + 1;
  }

  public boolean hasServed(long number) {
    return served() >= number;
  }

  /** In milliseconds since 1970, or null. {@code committed} is the entry of a table's committer. */
  public static Long loggedSince(ProgressEntry committed) {
    return committed.counts().get(LOGGED_SINCE);
  }

  /** The base files that the writers of a table of version 6 are to replace. */
  public List<Slice> planned() {
    return List.of(Json.read(note("compaction"), Slice[].class).orElse(new Slice[0]));
  }

  void plan(List<Slice> bases) {
    Json.write(note("compaction"), bases);
  }

  Optional<Request> request() {
    return Json.read(note("request"), Request.class);
  }

  long served() {
    return store.read(ProgressStore.table(table)).count(SERVED);
  }

  private Location note(String name) {
    return store.file(ProgressStore.table(table) + ":" + name);
  }
}
