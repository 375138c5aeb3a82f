package io.hudijoin.progress;

import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Tells when every table holds all that the sources held at given positions. It goes by positions
 * and checkpoints alone, so it ends under nonstop writes and with an idle source.
 *
 * <p>Operators flush before each barrier. So once a table's sources have passed their goals by
 * checkpoint N, and its committer has finished N, with or without a commit, the table is complete.
 * Its count of commits is then the goal of the source that reads it, unless that is fed its changes
 * and so has them by N too. A join that has fan-outs or repairs left at N moves N on to the
 * checkpoint by which it has done them.
 */
public final class CatchUp implements Serializable {
  /**
   * Work that a join has left can cause more: a repaired row needs a retired partner, which comes
   * back and is fanned out. No such chain is longer than this, so the rest is due to later writes.
   */
  private static final int ROUNDS = 5;

  /**
   * A written table.
   *
   * @param sources the ids of the sources that feed it
   * @param joins the ids of its joins, each after those that feed it
   * @param readers the ids of the sources that read it in this job
   */
  public record Stage(String table, List<String> sources, List<String> joins, List<String> readers)
      implements Serializable {}

  private final ProgressStore store;
  private final List<Stage> stages;
  private final Map<String, Long> goals;
  private final Map<String, Map<Integer, Long>> offsets;
  private final Map<String, Long> reachedAt = new HashMap<>();
  private final Map<String, Integer> roundsDone = new HashMap<>();
  private final Map<String, Long> neededBy = new HashMap<>();
  private int complete;

  /**
   * Starts to wait.
   *
   * @param stages each after those that it reads
   * @param goals the position to pass, for each source that reads from outside the job
   * @param offsets those to reach as well, for each source of a topic
   */
  public CatchUp(
      ProgressStore store,
      List<Stage> stages,
      Map<String, Long> goals,
      Map<String, Map<Integer, Long>> offsets) {
    this.offsets = new HashMap<>(offsets);
    this.store = store;
    this.stages = stages;
    this.goals = new HashMap<>(goals);
  }

  /** Reads the store and does not block. */
  public boolean poll() {
    while (complete < stages.size() && isComplete(stages.get(complete))) {
      complete++;
    }
    return complete == stages.size();
  }

  private boolean isComplete(Stage stage) {
    long needed = 0;
    for (String source : stage.sources) {
      Long checkpoint = reachedAt.computeIfAbsent(source, this::checkpointPastGoal);
      if (checkpoint == null) {
        return false;
      }
      needed = Math.max(needed, checkpoint);
    }
    for (String join : stage.joins) {
      neededBy.putIfAbsent(join, needed);
      if (!isSettled(join)) {
        return false;
      }
      needed = neededBy.get(join);
    }
    ProgressEntry committed = store.read(ProgressStore.table(stage.table));
    if (committed.checkpoint() < needed) {
      return false;
    }
    for (String reader : stage.readers) {
      goals.put(reader, committed.position());
      long written = needed;
      store.fedSince(reader).ifPresent(since -> reachedAt.put(reader, Math.max(since, written)));
    }
    return true;
  }

  private boolean isSettled(String join) {
    if (roundsDone.getOrDefault(join, 0) < ROUNDS) {
      ProgressEntry entry = store.read(join);
      long needed = neededBy.get(join);
      if (entry.checkpoint() >= needed && (entry.ofIdleJoin() || entry.position() >= needed)) {
        roundsDone.merge(join, entry.ofIdleJoin() ? ROUNDS : 1, Integer::sum);
        neededBy.put(join, entry.checkpoint());
      }
    }
    return roundsDone.getOrDefault(join, 0) >= ROUNDS;
  }

  private Long checkpointPastGoal(String source) {
    ProgressEntry entry = store.read(source);
    return entry.position() >= goals.get(source)
            && entry.count(ProgressEntry.OWING) == 0
            && entry.hasReached(offsets.getOrDefault(source, Map.of()))
        ? entry.checkpoint()
        : null;
  }
}
