package io.hudijoin.verify;

import io.hudijoin.plan.Node;
import io.hudijoin.plan.Plan;
import io.hudijoin.verify.batch.Query;
import io.hudijoin.verify.copy.Copy;
import io.hudijoin.verify.copy.Scratch.Space;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Mends one table through the running job.
 *
 * <p>First the source rows behind each wrong key are fed in where the job reads them, which sets
 * the state of every join and group right. A group that stays wrong may hold a row that has moved
 * to another, so its sources are then fed in whole. The job writes only what changes in its state,
 * so a row that was altered in the table alone is still wrong after that. It is fed in ahead of the
 * table's writer.
 */
final class Repair implements Query.Blame {
  private static final byte[] YES = {};

  private final Pass pass;
  private final Plan.Table table;
  private final Space stateIsRight;

  /** By source: the keys to feed in. */
  private final Map<Copy, Space> blamed = new HashMap<>();

  private final Set<Copy> suspected = new HashSet<>();

  private Repair(Pass pass, Plan.Table table, Space stateIsRight) {
    this.pass = pass;
    this.table = table;
    this.stateIsRight = stateIsRight;
  }

  static void mend(Pass pass, Plan.Table table) throws IOException {
    try (Space stateIsRight = pass.space()) {
      Repair repair = new Repair(pass, table, stateIsRight);
      repair.feedSources(false);
      if (!repair.suspected.isEmpty()) {
        repair.feedSources(true);
      }
      if (!table.nodes(Node.Joined.class).isEmpty() && stateIsRight.size() > 0) {
        repair.feedWriter();
      }
    }
  }

  @Override
  public void row(Copy source, byte[] key) {
    blamed.computeIfAbsent(source, any -> pass.space()).put(key, YES);
  }

  @Override
  public void anyRow(Copy source) {
    suspected.add(source);
  }

  /** {@code whole} adds every row of the sources that are suspected. */
  private void feedSources(boolean whole) throws IOException {
    suspected.clear();
    try (TableComparison wrong = new TableComparison(pass, table)) {
      pass.progress.begin("Repairing " + table.name());
      wrong.forEachKey(
          key -> {
            if (wrong.query.trace(key, this)) {
              stateIsRight.put(key, YES);
            }
          });
    }
    if (whole) {
      suspected.forEach(source -> source.rows().forEach((key, any) -> row(source, key)));
    }
    if (!blamed.isEmpty()) {
      blamed.forEach(this::feed);
      blamed.values().forEach(Space::close);
      blamed.clear();
      pass.follower.catchUp();
    }
  }

  private void feed(Copy source, Space keys) {
    Optional<Copy> mirror = pass.mirror(source).filter(any -> !source.unknown().isEmpty());
    try (Space patch = pass.space()) {
      keys.forEach(
          (key, any) -> {
            byte[] row = source.rows().get(key);
            byte[] held = mirror.map(copy -> copy.rows().get(key)).orElse(null);
            add(
                key,
                row == null || held == null ? row : completed(source, row, held),
                source,
                patch);
          });
      pass.lines.get(source).patch(patch);
    }
  }

  /** A row that its mirror has right keeps the values that only the mirror knows. */
  private static byte[] completed(Copy source, byte[] row, byte[] mirrored) {
    List<String> unknown = source.unknown();
    if (!Arrays.deepEquals(source.shown(row, unknown), source.shown(mirrored, unknown))) {
      return row;
    }
    Object[] values = source.packer().unpack(row);
    Object[] kept = source.packer().unpack(mirrored);
    for (int position : source.schema().positions(unknown)) {
      values[position] = values[position] == null ? kept[position] : values[position];
    }
    return source.packer().pack(values);
  }

  /** Where the state may still be wrong, a right row in the table would only hide that. */
  private void feedWriter() throws IOException {
    Copy output = pass.copy(table);
    try (TableComparison wrong = new TableComparison(pass, table);
        Space patch = pass.space()) {
      wrong.forEachKey(
          key -> {
            if (wrong.exact && stateIsRight.get(key) != null) {
              add(key, wrong.expected.get(key), output, patch);
            }
          });
      if (patch.size() > 0) {
        pass.lines.get(output).patch(patch);
        pass.follower.catchUp();
      }
    }
  }

  /** Adds the row that a key should have, or its delete if that is null. */
  private static void add(byte[] key, byte[] row, Copy stream, Space patch) {
    byte[] change = row == null ? stream.packer().delete(key) : row;
    if (change != null) {
      patch.put(key, change);
    }
  }
}
