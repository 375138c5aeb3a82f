package io.hudijoin.deployment;

import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.hudi.Commit;
import io.hudijoin.hudi.TableCreator;
import io.hudijoin.hudi.Timeline;
import io.hudijoin.plan.Plan;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.source.Sources;
import java.io.IOException;
import java.util.Optional;

/**
 * Tells whether a table, and the tables that it reads, are still where the saved state left them.
 */
record Continuity(SavedStates states, ProgressStore board) {
  /**
   * Why the table cannot go on. The job may be running, so of any two figures that only rise, the
   * one that must be the lower is read first.
   */
  Optional<TableAction> breach(Plan.Table table) {
    if (!TableCreator.isWhole(table.write().path())) {
      return Optional.of(
          TableAction.refused(
              Cause.STORAGE, "Table %s has lost its hoodie.properties.".formatted(table.name())));
    }
    try {
      long commits = board.read(ProgressStore.table(table.name())).position();
      Commit last = new Timeline(table.forWriting()).last();
      last.requireInStep(table.name(), newestCheckpoint(), commits);
      Sources.kinds().forEach(kind -> kind.requireContinuous(table, board));
      return Optional.empty();
    } catch (Refusal refusal) {
      return Optional.of(TableAction.refused(refusal.cause(), refusal.found()));
    }
  }

  private long newestCheckpoint() {
    try {
      return states.newest().map(SavedStates.Saved::checkpoint).orElse(0L);
    } catch (IOException | RuntimeException e) {
      throw new Refusal(
          Cause.STORAGE,
          "The saved state in %s cannot be read: %s.".formatted(states.record(), e),
          Refusal.START_OVER);
    }
  }
}
