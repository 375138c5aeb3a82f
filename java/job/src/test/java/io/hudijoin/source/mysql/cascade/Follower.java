package io.hudijoin.source.mysql.cascade;

import io.hudijoin.codec.Json;
import io.hudijoin.source.mysql.cascade.CascadeGraph.Table;
import io.hudijoin.source.mysql.table.AffectedTables;
import io.hudijoin.source.mysql.table.TableName;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Drives {@link Cascades} behind an {@link Engine}, which goes on between any two of its calls. */
final class Follower implements Database, Downstream {
  /** Chunks are cut by the first column of the key. */
  static final int CHUNKS = 4;

  final Map<TableName, Map<List<Object>, List<Object>>> mirrors = new HashMap<>();
  Cascades cascades;
  double racing;
  boolean mirrored = true;
  int views;
  int transaction;

  private final Engine engine;
  private final Random random;
  private final Map<Integer, Map<ByteBuffer, byte[]>> spaces = new HashMap<>();
  private CascadeGraph graph = CascadeGraph.NONE;
  private int change;
  private int resumesAt;

  Follower(Engine engine, Random random) {
    this.engine = engine;
    this.random = random;
    engine.graph.tables().forEach(table -> mirrors.put(table.name(), new HashMap<>()));
    transaction = engine.log.size();
    resumesAt = transaction;
    cascades = new Cascades(Cascades.Saved.NONE, this::space, this, this);
  }

  /** A graph has the engine's tables, in their order. */
  void define(CascadeGraph next, Set<TableName> unread) {
    graph = next;
    cascades.define(next, unread);
  }

  void snapshot(Table table, int chunk) {
    chunk(
        table,
        String.valueOf(chunk),
        row -> {
          if (graph.hasChild(table.name())) {
            cascades.read(graph.indexOf(table.name()), row);
          } else {
            emit(table, row, false);
          }
        });
  }

  /** Takes one change from the log, or a heartbeat at its end. */
  void follow() {
    resumesAt = transaction;
    cascades.advance(transaction);
    if (transaction == engine.log.size()) {
      return;
    }
    List<Engine.Change> changes = engine.log.get(transaction);
    Engine.Change next = changes.get(change++);
    Table table = engine.graph.tables().get(next.table());
    Object[] before = next.before() == null ? null : next.before().toArray();
    Object[] after = next.after() == null ? null : next.after().toArray();
    if (!graph.hasChild(table.name())) {
      if (before != null) {
        emit(table, before, true);
      }
      if (after != null) {
        emit(table, after, false);
      }
    }
    if (graph.indexOf(table.name()) >= 0) {
      cascades.logged(next.table(), before, after, true);
    }
    if (change == changes.size()) {
      transaction++;
      change = 0;
    }
  }

  void restore() {
    String saved = Json.print(cascades.save());
    cascades = new Cascades(Json.parse(saved, Cascades.Saved.class), this::space, this, this);
    transaction = resumesAt;
    change = 0;
  }

  private void race() {
    while (random.nextDouble() < racing) {
      engine.transact(0.4);
    }
  }

  @Override
  public long binlogEnd() {
    race();
    return engine.log.size();
  }

  @Override
  public String chunk(Table table, String start, Consumer<Object[]> rows) {
    race();
    long chunk = start.isEmpty() ? 0 : Long.parseLong(start);
    engine.rows(table.name()).stream()
        .filter(row -> Engine.pick(table, row, table.key()).get(0).equals(chunk))
        .forEach(row -> rows.accept(row.toArray()));
    return chunk + 1 < CHUNKS ? String.valueOf(chunk + 1) : null;
  }

  @Override
  public View view() {
    views++;
    long from = binlogEnd();
    Map<TableName, Set<List<Object>>> tables = engine.history.get((int) binlogEnd());
    return new Moment(from, binlogEnd(), tables);
  }

  private record Moment(long from, long to, Map<TableName, Set<List<Object>>> tables)
      implements View {
    @Override
    public void select(
        Table table, List<String> columns, List<Object[]> tuples, Consumer<Object[]> rows) {
      List<List<Object>> wanted = tuples.stream().map(Arrays::asList).toList();
      tables.get(table.name()).stream()
          .filter(row -> wanted.contains(Engine.pick(table, row, columns)))
          .forEach(row -> rows.accept(row.toArray()));
    }

    @Override
    public void close() {}
  }

  @Override
  public void emit(Table table, Object[] row, boolean delete) {
    List<Object> key = Engine.pick(table, Arrays.asList(row), table.key());
    mirrors.get(table.name()).compute(key, (any, was) -> delete ? null : Arrays.asList(row));
  }

  @Override
  public boolean mirrors(TableName table) {
    return mirrored;
  }

  @Override
  public Listing list(Set<TableName> tables) {
    Map<TableName, List<List<Object>>> keys = new HashMap<>();
    tables.forEach(table -> keys.put(table, new ArrayList<>(mirrors.get(table).keySet())));
    return new Listing() {
      @Override
      public boolean isReady() {
        return random.nextBoolean();
      }

      @Override
      public boolean advance(BiConsumer<TableName, Object[]> to) {
        keys.forEach((table, all) -> all.forEach(key -> to.accept(table, key.toArray())));
        return false;
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public AffectedTables affected(TableName table) {
    return new AffectedTables(List.of(table), List.of(table.table()));
  }

  private Space space(int number) {
    Map<ByteBuffer, byte[]> map = spaces.computeIfAbsent(number, any -> new HashMap<>());
    return new Space() {
      @Override
      public byte[] get(byte[] key) {
        return map.get(ByteBuffer.wrap(key));
      }

      @Override
      public void put(byte[] key, byte[] value) {
        map.compute(ByteBuffer.wrap(key), (any, was) -> value);
      }

      @Override
      public Iterator<byte[]> keys() {
        return map.keySet().stream().map(ByteBuffer::array).iterator();
      }

      @Override
      public void clear() {
        map.clear();
      }
    };
  }
}
