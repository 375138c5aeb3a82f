package io.hudijoin.hudi.read;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.TestTable;
import io.hudijoin.hudi.rows.RecordKeys;
import io.hudijoin.row.Rows;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.CloseableIterator;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A diff of two versions of a table, folded, turns the first into the second. */
class PartitionMovesTest {
  private static final int GROUPS = 3;

  @ParameterizedTest
  @ValueSource(longs = {1000, PartitionMoves.MEMORY_BYTES})
  void eachKeyThatDiffersComesOnceWhereverItMoved(long memory, @TempDir Path folder)
      throws Exception {
    TableSpec table = new TestTable(folder, 0).spec();
    Random random = new Random(memory);
    for (int round = 0; round < 10; round++) {
      Map<Integer, Integer> copy = new HashMap<>();
      Map<Integer, Integer> wanted = new HashMap<>();
      List<List<RowData>> before = version(table, random, copy);
      List<List<RowData>> after = version(table, random, wanted);
      Set<Integer> seen = new HashSet<>();
      CloseableIterator<RowData> diffs =
          new ConcatenatedRows<>(
              List.of(0, 1, 2),
              group ->
                  new FileGroupDiff(
                      CloseableIterator.adapterForIterator(before.get(group).iterator()),
                      CloseableIterator.adapterForIterator(after.get(group).iterator()),
                      new RecordKeys(table.info())));
      try (CloseableIterator<RowData> changes = PartitionMoves.fold(diffs, table, memory)) {
        changes.forEachRemaining(
            change -> {
              int id = change.getInt(0);
              assertThat(seen.add(id)).isTrue();
              assertThat(change.getRowKind() == RowKind.INSERT).isEqualTo(!copy.containsKey(id));
              copy.compute(id, (same, old) -> Rows.isDelete(change) ? null : change.getInt(1));
            });
      }
      assertThat(copy).isEqualTo(wanted);
    }
  }

  private static List<List<RowData>> version(
      TableSpec table, Random random, Map<Integer, Integer> all) {
    Rows rows = new Rows(table.info().schema().columns());
    List<List<RowData>> groups =
        Stream.<List<RowData>>generate(ArrayList::new).limit(GROUPS).toList();
    for (int id = 0; id < 60; id++) {
      if (random.nextInt(8) > 0) {
        all.put(id, random.nextInt(2));
        int group = random.nextInt(8) == 0 ? random.nextInt(GROUPS) : id % GROUPS;
        groups.get(group).add(rows.row(new Object[] {id, all.get(id)}, false));
      }
    }
    Collections.shuffle(groups.get(0), random);
    return groups;
  }
}
