package io.hudijoin.status;

import io.hudijoin.progress.CatchUp.Stage;
import io.hudijoin.progress.ProgressEntry;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.source.SourceHandle.End;
import io.hudijoin.status.Stillness.Part;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/**
 * Finds for each table the latest time T such that its commits hold all that the job's sources held
 * at T. It is told now and then where each source ends, and follows those positions through the
 * checkpoints and commits in the store. It never reads an event's own time, so a quiet source has
 * no lag, and another machine's clock plays no part.
 */
public final class Lag {
  public static final long UNKNOWN = -1;

  /**
   * A job at one moment. Times are in milliseconds since 1970.
   *
   * @param idle the sources have been read past the last commit, and had nothing to commit
   * @param movedAt when the part that has stood still the longest last moved
   * @param stillPart that part
   * @param tasksMovedAt when every table had last seen a checkpoint, or a task was hard at work
   */
  public record Reading(
      boolean idle, long movedAt, String stillPart, long tasksMovedAt, Map<String, Table> tables) {}

  /** Either time may be {@link #UNKNOWN}. */
  public record Table(long asOf, long committedAt) {}

  private final ProgressStore store;
  private final List<Stage> stages;
  private final List<String> servers;
  private final Map<String, Trail> trails = new HashMap<>();
  private final Map<String, Long> asOf = new HashMap<>();
  private final Map<String, Long> saved = new HashMap<>();
  private final UnaryOperator<String> ids;
  private final Stillness stillness;

  /**
   * Goes on from the times that an earlier run saved.
   *
   * @param stages each after those that it reads
   * @param servers the sources that can stand still while checkpoints go on
   * @param ids under which each table's time is saved. Times may be any numbers that rise
   */
  Lag(ProgressStore store, List<Stage> stages, List<String> servers, UnaryOperator<String> ids) {
    this.store = store;
    this.ids = ids;
    stillness = new Stillness(store);
    this.stages = stages;
    this.servers = servers;
    stages.forEach(
        stage -> asOf.put(stage.table(), store.read(ids.apply(stage.table())).position()));
  }

  synchronized void observe(String source, End end, long millis) {
    if (end.offsets().isEmpty()) {
      trail(source).expect(end.position(), millis);
    } else {
      trail(source).expect(end.offsets(), millis);
    }
  }

  /** Whether the table had yet to commit its first snapshot or its refill, at the last reading. */
  synchronized boolean isLoading(String table) {
    return asOf.get(table) == UNKNOWN;
  }

  /** Passes over a time that is less than {@code step} past the one that it saved last. */
  synchronized void save(long step) {
    asOf.forEach(
        (table, millis) -> {
          Long last = saved.get(table);
          if (last == null || !millis.equals(last) && Math.abs(millis - last) >= step) {
            store.post(ids.apply(table), new ProgressEntry(0, millis, Map.of()));
            saved.put(table, millis);
          }
        });
  }

  synchronized Reading read(long now) {
    Map<String, Table> tables = new HashMap<>();
    Map<String, Long> commits = new HashMap<>();
    Part behind = null;
    long leastCheckpoint = Long.MAX_VALUE;
    long slowest = Long.MAX_VALUE;
    for (Stage stage : stages) {
      String committer = ProgressStore.table(stage.table());
      ProgressEntry committed = store.read(committer);
      long settled = Math.min(committed.checkpoint(), settled(stage));
      advance(stage, settled, committed);
      long committedAt = committed.counts().getOrDefault("at", UNKNOWN);
      tables.put(stage.table(), new Table(asOf.get(stage.table()), committedAt));
      stage.sources().forEach(source -> commits.merge(source, committed.position(), Long::sum));
      long movedAt = stillness.since(committer, committed.checkpoint(), now);
      if (committed.checkpoint() < leastCheckpoint) {
        leastCheckpoint = committed.checkpoint();
        behind = new Part(committer, movedAt);
      }
      slowest = Math.min(slowest, settled);
    }
    List<Part> sources = new ArrayList<>();
    for (String server : servers) {
      // Inside a large transaction only the commits move, and on a quiet server only the time.
      ProgressEntry live = store.read(ProgressStore.live(server));
      long time = trail(server).reachedBy(Long.MAX_VALUE);
      Object state = List.of(live, commits.getOrDefault(server, 0L), time);
      sources.add(new Part(server, stillness.since(server, state, now)));
    }
    for (Trail trail : trails.values()) {
      trail.forgetBefore(slowest);
    }
    boolean idle = Collections.min(asOf.values()) >= stillness.since("commits", commits, now);
    Part still = stillness.longest(behind, sources, now);
    long tasksMovedAt = Math.max(behind.movedAt(), stillness.effortAt(now));
    return new Reading(idle, still.movedAt(), still.id(), tasksMovedAt, tables);
  }

  /** A checkpoint such that the table's joins have done all the work that arose before it. */
  private long settled(Stage stage) {
    return stage.joins().stream()
        .map(store::read)
        .mapToLong(entry -> entry.ofIdleJoin() ? entry.checkpoint() : entry.position())
        .min()
        .orElse(Long.MAX_VALUE);
  }

  private void advance(Stage stage, long checkpoint, ProgressEntry committed) {
    long covered = Long.MAX_VALUE;
    for (String source : stage.sources()) {
      trail(source).pass(store.read(source));
      covered = Math.min(covered, trail(source).reachedBy(checkpoint));
    }
    // A paused table has no sources, and holds all of none.
    if (covered != UNKNOWN && !stage.sources().isEmpty()) {
      asOf.put(stage.table(), covered);
      for (String reader : stage.readers()) {
        if (store.fedSince(reader).filter(since -> since <= checkpoint).isPresent()) {
          trail(reader).byCheckpoint.put(checkpoint, covered);
        } else {
          trail(reader).expect(committed.position(), covered);
        }
      }
    }
  }

  private Trail trail(String source) {
    return trails.computeIfAbsent(source, unseen -> new Trail());
  }

  /** The times at which one source ended at given positions, and the checkpoints that hold them. */
  private static final class Trail {
    private static final int MOST_POSITIONS = 4096;

    private final NavigableMap<Long, Long> byPosition = new TreeMap<>();
    private final NavigableMap<Long, Map<Integer, Long>> offsets = new TreeMap<>();
    private final NavigableMap<Long, Long> byCheckpoint = new TreeMap<>();

    /**
     * A topic's position is the sum of its offsets, which alone does not show that it is passed.
     */
    void expect(Map<Integer, Long> ends, long millis) {
      long sum = ends.values().stream().mapToLong(Long::longValue).sum();
      expect(sum, millis);
      offsets.keySet().retainAll(byPosition.keySet());
      offsets.put(sum, ends);
    }

    void expect(long position, long millis) {
      if (byPosition.size() >= MOST_POSITIONS) {
        // A job that is far behind can do with every other.
        List<Long> positions = List.copyOf(byPosition.keySet());
        for (int i = 1; i < positions.size(); i += 2) {
          byPosition.remove(positions.get(i));
        }
      }
      byPosition.put(position, millis);
    }

    void pass(ProgressEntry entry) {
      long reached = entry.position();
      for (Map.Entry<Long, Map<Integer, Long>> ends : offsets.entrySet()) {
        if (reached == ProgressEntry.IN_SNAPSHOT || !entry.hasReached(ends.getValue())) {
          break;
        }
        reached = ends.getKey();
      }
      NavigableMap<Long, Long> passed = byPosition.headMap(reached, true);
      if (!passed.isEmpty()) {
        byCheckpoint.put(entry.checkpoint(), passed.lastEntry().getValue());
        passed.clear();
      }
    }

    long reachedBy(long checkpoint) {
      Map.Entry<Long, Long> entry = byCheckpoint.floorEntry(checkpoint);
      return entry == null ? UNKNOWN : entry.getValue();
    }

    void forgetBefore(long checkpoint) {
      Long needed = byCheckpoint.floorKey(checkpoint);
      if (needed != null) {
        byCheckpoint.headMap(needed).clear();
      }
    }
  }
}
