package io.hudijoin.verify;

import io.hudijoin.plan.Node;
import io.hudijoin.plan.Plan;
import io.hudijoin.verify.batch.Copy;
import io.hudijoin.verify.batch.Query;
import io.hudijoin.verify.batch.Scratch.Space;
import java.io.IOException;
import java.util.IdentityHashMap;
import java.util.Map;

/**
 * Mends one table through the running job.
 *
 * <p>First the source rows behind each wrong key are fed in where the job reads them, which sets
 * every join's state right. A join writes only what changes in its state, so a row that was altered
 * in the table alone is then still wrong. It is fed in ahead of the table's writer.
 */
record Repair(Pass pass, Plan.Table table, Space stateIsRight) {
  private static final byte[] YES = {};

  static void mend(Pass pass, Plan.Table table) throws IOException {
    try (Space stateIsRight = pass.space()) {
      Repair repair = new Repair(pass, table, stateIsRight);
      repair.feedSources();
      if (!table.nodes(Node.Joined.class).isEmpty() && stateIsRight.size() > 0) {
        repair.feedWriter();
      }
    }
  }

  private void feedSources() throws IOException {
    Map<Copy, Space> patches = new IdentityHashMap<>();
    try (TableComparison wrong = new TableComparison(pass, table)) {
      pass.progress.begin("Repairing " + table.name());
      Query.Blame blame =
          (input, key) ->
              add(key, input.rows(), input, patches.computeIfAbsent(input, any -> pass.space()));
      wrong.forEachKey(
          key -> {
            if (wrong.query.trace(key, blame)) {
              stateIsRight.put(key, YES);
            }
          });
    }
    patches.forEach((input, patch) -> pass.lines.get(input).patch(patch));
    patches.values().forEach(Space::close);
    pass.follower.catchUp();
  }

  /** Where the state may still be wrong, a right row in the table would only hide that. */
  private void feedWriter() throws IOException {
    Copy output = pass.copy(table);
    try (TableComparison wrong = new TableComparison(pass, table);
        Space patch = pass.space()) {
      wrong.forEachKey(
          key -> {
            if (wrong.exact && stateIsRight.get(key) != null) {
              add(key, wrong.expected, output, patch);
            }
          });
      if (patch.size() > 0) {
        pass.lines.get(output).patch(patch);
        pass.follower.catchUp();
      }
    }
  }

  /** Adds the row that a key should have, or else its delete. */
  private static void add(byte[] key, Space right, Copy stream, Space patch) {
    byte[] row = right.get(key);
    byte[] change = row == null ? stream.packer().delete(key) : row;
    if (change != null) {
      patch.put(key, change);
    }
  }
}
