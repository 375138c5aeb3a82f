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
 * Its count of commits is then the goal of the source that reads it.
 */
public final class CatchUp implements Serializable {
  private static final long serialVersionUID = 1L;

  /**
   * A written table.
   *
   * @param sources the ids of the sources that feed it
   * @param reader the id of the source that reads it in this job, or null
   */
  public record Stage(String table, List<String> sources, String reader) implements Serializable {}

  private final Board board;
  private final List<Stage> stages;
  private final Map<String, Long> goals;
  private final Map<String, Long> reachedAt = new HashMap<>();
  private int complete;

  /**
   * Starts to wait.
   *
   * @param stages each after those that it reads
   * @param goals the position to pass, for each source that reads from outside the job
   */
  public CatchUp(Board board, List<Stage> stages, Map<String, Long> goals) {
    this.board = board;
    this.stages = stages;
    this.goals = new HashMap<>(goals);
  }

  /** Reads the board and does not block. */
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
    Note committed = board.read(Board.table(stage.table));
    if (committed.checkpoint() < needed) {
      return false;
    }
    if (stage.reader != null) {
      goals.put(stage.reader, committed.position());
    }
    return true;
  }

  private Long checkpointPastGoal(String source) {
    Note note = board.read(source);
    return note.position() >= goals.get(source) ? note.checkpoint() : null;
  }
}
