package io.hudijoin.source.mysql.cascade.flink;

import io.hudijoin.source.mysql.binlog.RowChange;
import io.hudijoin.source.mysql.cascade.CascadeGraph;
import io.hudijoin.source.mysql.cascade.Message;
import io.hudijoin.source.mysql.history.TableDefinitions;
import io.hudijoin.source.mysql.table.TableName;
import io.hudijoin.source.mysql.table.UsedColumn;
import io.hudijoin.source.mysql.values.RowImages;
import io.hudijoin.source.mysql.values.Values;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.util.function.ThrowingConsumer;

/**
 * Tells the cascades, which run behind the source, what the binlog holds for them. Its messages
 * travel among the rows, and so keep their place.
 */
public final class CascadeFeed {
  private final TableDefinitions layouts;
  private final ThrowingConsumer<byte[], IOException> out;
  private final Map<TableName, Integer> numbers = new HashMap<>();
  private final Set<TableName> children = new HashSet<>();
  private CascadeGraph graph;
  private Set<TableName> existing;

  public CascadeFeed(TableDefinitions layouts, ThrowingConsumer<byte[], IOException> out) {
    this.layouts = layouts;
    this.out = out;
    existing = Set.copyOf(layouts.tables());
  }

  /** At the start, and after each change of a layout. A new shard starts empty. */
  public void define() throws IOException {
    Set<TableName> created = new HashSet<>(layouts.tables());
    created.removeIf(table -> existing.contains(table) || !layouts.captures(table));
    existing = Set.copyOf(layouts.tables());
    CascadeGraph before = graph;
    graph = layouts.cascades();
    if (!graph.equals(before)) {
      numbers.clear();
      children.clear();
      graph.tables().forEach(table -> numbers.put(table.name(), numbers.size()));
      graph.references().forEach(reference -> children.add(reference.child()));
      out.accept(Message.define(graph, created));
    }
  }

  /**
   * Returns whether the change is still to go to its streams. A child's go through the cascades.
   */
  public boolean offer(RowChange change) throws IOException {
    TableName table = layouts.canonical(change.table());
    Integer number = number(table);
    if (number == null) {
      return true;
    }
    boolean child = children.contains(table);
    if (child || change.before() != null) {
      RowImages images = layouts.cascadeImages(table);
      List<UsedColumn> columns = graph.tables().get(number).columns();
      Object[] before = Values.canonical(images.key(change.before()), columns);
      Object[] after = Values.canonical(images.whole(change.after()), columns);
      if (child || !Arrays.deepEquals(before, after)) {
        out.accept(
            Message.logged(number, before, after, change.foreignKeyChecks(), change.millis()));
      }
    }
    return !child && layouts.captures(table);
  }

  /** The binlog has rows of a table that are not decoded. */
  public void skip(TableName table) throws IOException {
    Integer number = number(layouts.canonical(table));
    if (number != null) {
      out.accept(Message.unreadable(number));
    }
  }

  /** Null for a table that is not in the graph, which can change with no layout changing. */
  private Integer number(TableName table) throws IOException {
    if (graph != layouts.cascades()) {
      define();
    }
    return numbers.get(table);
  }
}
