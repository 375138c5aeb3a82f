package io.hudijoin.verify;

import io.hudijoin.plan.Plan;
import io.hudijoin.verify.Finding.Difference;
import io.hudijoin.verify.batch.Query;
import io.hudijoin.verify.copy.Copy;
import io.hudijoin.verify.copy.Scratch.Space;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * The keys in which a table differs from its query at one checkpoint. It is of use until the next
 * comparison of its pass.
 *
 * <p>Where the table's joins had no work left at that checkpoint, every difference is a fault, even
 * in a row that changes all the time. Otherwise a key may only be waiting for its turn. It then
 * counts if it is wrong in the same way at several checkpoints, with the job caught up in between,
 * and was not written meanwhile.
 */
final class TableComparison implements AutoCloseable {
  private static final int ROUNDS = 3;
  private static final List<String> KINDS = List.of("missing", "extra", "different");

  /** In place of the expected row. No packed row is as short as these. */
  private static final byte[] ABSENT = {0};

  private static final byte[] UNSETTLED = {1};

  Query query;
  Space expected;
  boolean exact = true;

  private final Pass pass;
  private final Plan.Table table;
  private final Copy actual;
  private Space suspects;
  private long rows;
  private List<String> unknown;

  TableComparison(Pass pass, Plan.Table table) throws IOException {
    this.pass = pass;
    this.table = table;
    actual = pass.copy(table);
    for (int round = 1; compare() && !exact && round < ROUNDS; round++) {
      pass.follower.catchUp();
    }
  }

  void forEachKey(Consumer<byte[]> action) {
    suspects.forEach(
        (key, row) -> {
          if (!Arrays.equals(row, UNSETTLED)) {
            action.accept(key);
          }
        });
  }

  /** Counts every difference, and lists the first {@code limit} of each kind. */
  Finding finding(int limit, String remark) {
    long[] counts = new long[KINDS.size()];
    List<Difference> listed = new ArrayList<>();
    BiConsumer<byte[], byte[]> note =
        (wanted, held) -> {
          String kind = held == null ? "missing" : wanted == null ? "extra" : "different";
          if (++counts[KINDS.indexOf(kind)] <= limit) {
            listed.add(Difference.of(kind, actual.schema(), shown(wanted), shown(held)));
          }
        };
    forEachKey(key -> note.accept(expected.get(key), actual.rows().get(key)));
    long unsettled = suspects.size() - Arrays.stream(counts).sum();
    long all = rows + pass.strays.get(table.name()).forEach((key, row) -> note.accept(null, row));
    String passedOver =
        "Not compared, since MySQL keeps no op_ts: " + String.join(", ", unknown) + ".";
    String remarks =
        unknown.isEmpty() ? remark : remark == null ? passedOver : remark + " " + passedOver;
    return new Finding(
        table.name(), all, counts[0], counts[1], counts[2], unsettled, listed, true, remarks);
  }

  @Override
  public void close() {
    query.close();
    suspects.close();
  }

  /** Returns whether any key is suspect. */
  private boolean compare() throws IOException {
    Space before = suspects;
    if (before != null) {
      query.close();
    }
    if (pass.follower != null) {
      JobFollower.Cut cut = pass.follower.cut(table);
      exact = cut.exact();
      pass.advance(table, cut.checkpoint(), key -> written(key, before));
    }
    pass.progress.begin("Comparing " + table.name());
    query = pass.query(table);
    unknown = query.unknown();
    expected = query.rows(actual.schema());
    suspects = pass.space();
    expected.forEach(
        (key, row) -> {
          if (!isSame(row, actual.rows().get(key))) {
            suspect(key, row, before);
          }
        });
    Space held = actual.rows();
    rows =
        held.forEach(
            (key, row) -> {
              if (expected.get(key) == null) {
                suspect(key, ABSENT, before);
              }
            });
    if (before != null) {
      before.close();
    }
    return suspects.size() > 0;
  }

  private void written(byte[] key, Space before) {
    pass.progress.row();
    if (before != null && before.get(key) != null) {
      before.put(key, UNSETTLED);
    }
  }

  private void suspect(byte[] key, byte[] row, Space before) {
    byte[] earlier = exact || before == null ? row : before.get(key);
    if (earlier != null) {
      suspects.put(key, Arrays.equals(earlier, row) ? row : UNSETTLED);
    }
  }

  private boolean isSame(byte[] row, byte[] other) {
    return Arrays.equals(row, other) || Arrays.deepEquals(shown(row), shown(other));
  }

  private Object[] shown(byte[] row) {
    return actual.shown(row, unknown);
  }
}
