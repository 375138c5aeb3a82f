package io.hudijoin.sink.hudi.compaction;

import io.hudijoin.codec.Json;
import io.hudijoin.hudi.Commit;
import io.hudijoin.hudi.Slice;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.Timeline;
import io.hudijoin.hudi.write.Backlog;
import io.hudijoin.hudi.write.CompactionPolicy;
import io.hudijoin.hudi.write.Compactions;
import io.hudijoin.sink.hudi.compaction.CompactionNotes.Request;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Keeps a table's Parquet files current. The committer has it {@link #look} after each checkpoint,
 * with or without a commit, so a quiet table is compacted too.
 *
 * <p>From version 8 on it puts a plan on the timeline, which the compactors run beside the writers.
 * On version 6 it leaves a note for the writers, which compact between two of their writes.
 */
public final class CompactionPlanner {
  private final TableSpec table;
  private final CompactionNotes notes;
  private final Landing landing;
  private final Consumer<String> compactors;
  private final Compactions compactions;
  private final CompactionPolicy policy;
  private Backlog backlog;
  private Load load;
  private long served;
  private long serving;
  private long lookedAt = System.currentTimeMillis();
  private List<Slice> noted;

  /** The instant of the plan that the compactors have, or null. */
  private String running;

  /** The one that they had when the last request was taken up. */
  private String awaited;

  private long runningSince;

  private enum Load {
    READING,
    COMPACTING,
    LANDED
  }

  /** Not while a replacement is under way. It hands a plan that is pending to the compactors. */
  public CompactionPlanner(
      TableSpec table, CompactionNotes notes, Landing landing, Consumer<String> compactors) {
    this.table = table;
    this.notes = notes;
    this.landing = landing;
    this.compactors = compactors;
    compactions = new Compactions(table);
    policy = new CompactionPolicy(table);
    backlog = Backlog.list(table);
    load = table.compactWithin() == null || landing.done().exists() ? Load.LANDED : Load.READING;
    served = notes.served();
    serving = served;
    compactions.pending().ifPresent(this::run);
  }

  /** Hears of a write that has been committed. */
  public void wrote(String instant, List<String> stats) {
    if (!table.info().layout().copyOnWrite()) {
      backlog.add(instant, stats);
    }
  }

  /** Hears that a compaction of the writers has been committed. */
  public void compacted(String instant) {
    finished(System.currentTimeMillis() - Timeline.millis(instant));
  }

  public void look(Commit last) {
    if (running != null) {
      compactions.completion(running).ifPresent(end -> finished(end - runningSince));
    }
    long now = System.currentTimeMillis();
    if (load == Load.READING && landing.loaded().poll()) {
      load = Load.COMPACTING;
      policy.aimAt(last.instant());
    }
    policy.loading(load == Load.READING);
    notes.request().filter(it -> it.number() > serving).ifPresent(it -> takeUp(it, last, now));
    if (running == null && table.compactWithin() != null) {
      // The next look is an interval away, and the writers would act an interval after that.
      long delay = (now - lookedAt) * (compactions.areForWriters() ? 2 : 1);
      plan(policy.due(backlog, last.instant(), now, delay));
    }
    lookedAt = now;
    if (policy.isMet(backlog) && (running == null || !running.equals(awaited))) {
      served = serving;
      if (load == Load.COMPACTING) {
        Json.write(landing.done(), last);
        load = Load.LANDED;
      }
    }
  }

  /** For the committer's entry. */
  public Map<String, Long> counts() {
    Map<String, Long> counts = new HashMap<>(Map.of(CompactionNotes.SERVED, served));
    backlog.since().ifPresent(at -> counts.put(CompactionNotes.LOGGED_SINCE, Timeline.millis(at)));
    return counts;
  }

  private void takeUp(Request request, Commit last, long now) {
    if (request.load() && load == Load.READING) {
      return;
    }
    serving = request.number();
    awaited = running;
    if (table.compactWithin() != null) {
      policy.aimAt(
          request.all() ? last.instant() : Timeline.time(now - table.compactWithin().toMillis()));
    }
  }

  private void plan(List<Slice> due) {
    if (!compactions.areForWriters()) {
      compactions.plan(due).ifPresent(this::run);
    } else if (!due.equals(noted)) {
      notes.plan(due);
      noted = due;
    }
  }

  private void run(String instant) {
    running = instant;
    runningSince = System.currentTimeMillis();
    compactors.accept(instant);
  }

  private void finished(long millis) {
    Backlog before = backlog;
    backlog = Backlog.list(table);
    running = null;
    policy.compacted(before, backlog, millis, System.currentTimeMillis());
  }
}
