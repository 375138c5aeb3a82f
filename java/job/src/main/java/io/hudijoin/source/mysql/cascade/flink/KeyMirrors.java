package io.hudijoin.source.mysql.cascade.flink;

import io.hudijoin.expression.Step;
import io.hudijoin.hudi.Replacement;
import io.hudijoin.hudi.TableInfo;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.read.SnapshotReader;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Node.MySqlScan;
import io.hudijoin.plan.Plan;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.row.Column;
import io.hudijoin.row.Rows;
import io.hudijoin.row.Schema;
import io.hudijoin.source.mysql.Selection;
import io.hudijoin.source.mysql.cascade.Downstream;
import io.hudijoin.source.mysql.table.TableName;
import io.hudijoin.source.mysql.values.Values;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.IOUtils;

/**
 * The Hudi tables that tell which keys of a source's streams the job holds.
 *
 * @param byStream empty for a stream of which a join may hold a row that no such table has
 */
public record KeyMirrors(List<List<Mirror>> byStream, ProgressStore store) implements Serializable {
  private static final int ROWS_A_STEP = 16_384;

  /** A table made from one stream alone. {@code key} is its names for the stream's key. */
  record Mirror(String name, String path, List<String> key, boolean sharded)
      implements Serializable {}

  public static KeyMirrors of(List<MySqlScan> scans, Plan plan, ProgressStore store) {
    return new KeyMirrors(scans.stream().map(scan -> mirrors(scan, plan)).toList(), store);
  }

  /** One table that has every row, or else all that are made from the stream. */
  private static List<Mirror> mirrors(MySqlScan scan, Plan plan) {
    List<Plan.Table> readers =
        plan.tables().stream().filter(each -> each.nodes(MySqlScan.class).contains(scan)).toList();
    List<Plan.Table> plain =
        readers.stream()
            .filter(
                each -> key(each.input()) != null && !Replacement.isUnderWay(each.write().path()))
            .toList();
    Predicate<Node.Calc> filters = calc -> calc.steps().stream().anyMatch(Step::filters);
    Predicate<Plan.Table> whole = table -> table.nodes(Node.Calc.class).stream().noneMatch(filters);
    List<Plan.Table> all = plain.size() == readers.size() ? plain : List.of();
    List<Plan.Table> enough = plain.stream().filter(whole).findFirst().map(List::of).orElse(all);
    boolean sharded = scan.table().shards() != null;
    return enough.stream()
        .map(table -> new Mirror(table.name(), table.write().path(), key(table.input()), sharded))
        .toList();
  }

  /** Null unless the node is one scan with its key as it was. */
  private static List<String> key(Node node) {
    if (!(node instanceof Node.Calc calc)) {
      return node instanceof MySqlScan ? node.schema().key() : null;
    }
    List<Integer> places =
        Objects.requireNonNullElse(key(calc.input()), List.<String>of()).stream()
            .map(name -> calc.picked().indexOf(calc.prefix() + name))
            .toList();
    return places.isEmpty() || places.contains(-1)
        ? null
        : places.stream().map(calc.schema().names()::get).toList();
  }

  public boolean cover(TableName table, Selection selection) {
    return selection.streams(table).noneMatch(stream -> byStream.get(stream).isEmpty());
  }

  /** {@code barrier} gives the number of the last checkpoint that has passed the caller. */
  Downstream.Listing list(Set<TableName> tables, Selection selection, LongSupplier barrier) {
    Map<Mirror, Map<String, TableName>> wanted = new HashMap<>();
    for (TableName table : tables) {
      for (int stream : selection.streams(table).toArray()) {
        for (Mirror mirror : byStream.get(stream)) {
          wanted.computeIfAbsent(mirror, any -> new HashMap<>()).put(table.toString(), table);
        }
      }
    }
    return new Reading(wanted, barrier);
  }

  private final class Reading implements Downstream.Listing {
    private final Map<Mirror, Map<String, TableName>> tables;
    private final Deque<Mirror> left;
    private final LongSupplier barrier;
    private final long begunAt;
    private long needed = Long.MAX_VALUE;
    private CloseableIterator<RowData> rows;

    Reading(Map<Mirror, Map<String, TableName>> tables, LongSupplier barrier) {
      this.tables = tables;
      this.barrier = barrier;
      left = new ArrayDeque<>(tables.keySet());
      begunAt = barrier.getAsLong();
    }

    @Override
    public boolean isReady() {
      if (barrier.getAsLong() > begunAt) {
        needed = Math.min(needed, barrier.getAsLong());
      }
      return left.isEmpty()
          || store.read(ProgressStore.table(left.peek().name)).checkpoint() >= needed;
    }

    @Override
    public boolean advance(BiConsumer<TableName, Object[]> keys) {
      Mirror mirror = left.peek();
      if (mirror == null) {
        return false;
      }
      TableInfo info = TableInfo.find(mirror.path).orElseThrow();
      rows = rows == null ? SnapshotReader.rows(TableSpec.forReading(mirror.path, info)) : rows;
      Schema schema = info.schema();
      Rows reader = new Rows(schema.columns());
      int[] positions = schema.positions(mirror.key);
      List<Column> columns = mirror.key.stream().map(schema::column).toList();
      Map<String, TableName> wanted = tables.get(mirror);
      for (int i = 0; i < ROWS_A_STEP && rows.hasNext(); i++) {
        Object[] key = reader.get(rows.next(), positions);
        Arrays.setAll(key, part -> Values.carried(key[part], columns.get(part).kind()));
        TableName table = mirror.sharded ? wanted.get(key[0]) : wanted.values().iterator().next();
        if (table != null) {
          keys.accept(table, Arrays.copyOfRange(key, mirror.sharded ? 1 : 0, key.length));
        }
      }
      if (!rows.hasNext()) {
        close();
        left.pop();
      }
      return true;
    }

    @Override
    public void close() {
      IOUtils.closeQuietly(rows);
      rows = null;
    }
  }
}
