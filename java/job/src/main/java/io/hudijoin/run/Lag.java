package io.hudijoin.run;

import io.hudijoin.progress.Board;
import io.hudijoin.progress.CatchUp.Stage;
import io.hudijoin.progress.Note;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Finds for each table the latest time T such that its commits hold all that the job's sources held
 * at T. It is told now and then where each source ends, and follows those positions through the
 * checkpoints and commits on the board. It never reads an event's own time, so a quiet source has
 * no lag, and another machine's clock plays no part.
 */
final class Lag {
  static final long UNKNOWN = -1;

  /**
   * A job at one moment. Times are in milliseconds since 1970.
   *
   * @param idle the sources have been read past the last commit, and had nothing to commit
   * @param movedAt when the part that has stood still the longest last moved
   */
  record Reading(boolean idle, long movedAt, Map<String, Table> tables) {}

  /** Either time may be {@link #UNKNOWN}. */
  record Table(long asOf, long committedAt) {}

  private final Board board;
  private final List<Stage> stages;
  private final List<String> servers;
  private final Map<String, Trail> trails = new HashMap<>();
  private final Map<String, Long> asOf = new HashMap<>();
  private final Map<String, Sighting> sightings = new HashMap<>();

  private record Sighting(Object state, long since) {}

  /**
   * Goes on from the times that an earlier run saved.
   *
   * @param stages each after those that it reads
   * @param servers the sources that can stand still while checkpoints go on
   */
  Lag(Board board, List<Stage> stages, List<String> servers) {
    this.board = board;
    this.stages = stages;
    this.servers = servers;
    stages.forEach(stage -> asOf.put(stage.table(), board.read(id(stage.table())).position()));
  }

  /** The id under which a table's time is saved. */
  static String id(String table) {
    return "as-of:" + table;
  }

  synchronized void observe(String source, long end, long millis) {
    trail(source).expect(end, millis);
  }

  synchronized void observe(String source, Map<Integer, Long> ends, long millis) {
    trail(source).expect(ends, millis);
  }

  synchronized void save() {
    asOf.forEach((table, millis) -> board.post(id(table), new Note(0, millis, Map.of())));
  }

  synchronized Reading read(long now) {
    Map<String, Table> tables = new HashMap<>();
    Map<String, Long> commits = new HashMap<>();
    List<Long> moved = new ArrayList<>();
    long slowest = Long.MAX_VALUE;
    for (Stage stage : stages) {
      Note committed = board.read(Board.table(stage.table()));
      long settled = Math.min(committed.checkpoint(), settled(stage));
      advance(stage, settled, committed);
      tables.put(
          stage.table(),
          new Table(asOf.get(stage.table()), committed.counts().getOrDefault("at", UNKNOWN)));
      stage.sources().forEach(source -> commits.merge(source, committed.position(), Long::sum));
      moved.add(since(Board.table(stage.table()), committed.checkpoint(), now));
      slowest = Math.min(slowest, settled);
    }
    for (String server : servers) {
      // Inside a large transaction only the commits move, and on a quiet server only the time.
      Object state =
          List.of(
              board.read(Board.live(server)),
              commits.getOrDefault(server, 0L),
              trail(server).reachedBy(Long.MAX_VALUE));
      moved.add(since(server, state, now));
    }
    for (Trail trail : trails.values()) {
      trail.forgetBefore(slowest);
    }
    boolean idle = Collections.min(asOf.values()) >= since("commits", commits, now);
    return new Reading(idle, Collections.min(moved), tables);
  }

  /** A checkpoint such that the table's joins have done all the work that arose before it. */
  private long settled(Stage stage) {
    return stage.joins().stream()
        .map(board::read)
        .mapToLong(note -> note.ofIdleJoin() ? note.checkpoint() : note.position())
        .min()
        .orElse(Long.MAX_VALUE);
  }

  private void advance(Stage stage, long checkpoint, Note committed) {
    long covered = Long.MAX_VALUE;
    for (String source : stage.sources()) {
      trail(source).pass(board.read(source));
      covered = Math.min(covered, trail(source).reachedBy(checkpoint));
    }
    if (covered != UNKNOWN) {
      asOf.put(stage.table(), covered);
      for (String reader : stage.readers()) {
        trail(reader).expect(committed.position(), covered);
      }
    }
  }

  /** When something was first seen in the state that it has now. */
  private long since(String what, Object state, long now) {
    return sightings.merge(
            what, new Sighting(state, now), (old, seen) -> old.state.equals(state) ? old : seen)
        .since;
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
        Iterator<Long> positions = byPosition.keySet().iterator();
        for (int i = 0; positions.hasNext(); i++) {
          positions.next();
          if (i % 2 == 1) {
            positions.remove();
          }
        }
      }
      byPosition.put(position, millis);
    }

    void pass(Note note) {
      long reached = note.position();
      for (Map.Entry<Long, Map<Integer, Long>> ends : offsets.entrySet()) {
        if (reached == Note.IN_SNAPSHOT || !note.hasReached(ends.getValue())) {
          break;
        }
        reached = ends.getKey();
      }
      NavigableMap<Long, Long> passed = byPosition.headMap(reached, true);
      if (!passed.isEmpty()) {
        byCheckpoint.put(note.checkpoint(), passed.lastEntry().getValue());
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
