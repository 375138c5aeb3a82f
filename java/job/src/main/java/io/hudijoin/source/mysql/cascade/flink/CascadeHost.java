package io.hudijoin.source.mysql.cascade.flink;

import io.hudijoin.codec.Json;
import io.hudijoin.cut.Doubt;
import io.hudijoin.description.Secret;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.progress.ProgressEntry;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.progress.Repairs;
import io.hudijoin.source.mysql.Captured;
import io.hudijoin.source.mysql.CapturedTable;
import io.hudijoin.source.mysql.Selection;
import io.hudijoin.source.mysql.StreamRows;
import io.hudijoin.source.mysql.cascade.CascadeGraph;
import io.hudijoin.source.mysql.cascade.CascadeGraph.Table;
import io.hudijoin.source.mysql.cascade.Cascades;
import io.hudijoin.source.mysql.cascade.Downstream;
import io.hudijoin.source.mysql.cascade.Message;
import io.hudijoin.source.mysql.server.Login;
import io.hudijoin.source.mysql.table.AffectedTables;
import io.hudijoin.source.mysql.table.TableName;
import java.io.IOException;
import java.io.Serializable;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.ObjIntConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;

/** Runs a source's {@link Cascades} in Flink, on the state of the key {@link Captured#IN_ORDER}. */
public final class CascadeHost implements Downstream, AutoCloseable {
  /** A count that rises while tables are read for cascades, and the position stands still. */
  public static final String STEPS = "cascade steps";

  /** {@code isNew} says that the source has put out no row in an earlier run. */
  public record Setup(
      Selection.Spec spec,
      Login login,
      Secret password,
      KeyMirrors mirrors,
      ProgressStore store,
      String source,
      boolean isNew)
      implements Serializable {}

  /**
   * What a checkpoint holds beside the spaces.
   *
   * @param owing the sum of all that {@link #save} has returned
   * @param repairs counts those of each stream that the state has been read again for
   * @param base that of the primary whose positions it holds
   */
  private record Saved(
      boolean inBinlog, long base, int owing, Map<String, Long> repairs, Cascades.Saved cascades) {}

  private final KeyedStateBackend<Integer> backend;
  private final ValueState<String> saved;
  private final StateSpaces spaces;
  private final Selection selection;
  private final Setup setup;
  private final ChildReader database;
  private final ObjIntConsumer<byte[]> streams;
  private final Map<Table, Targets> targets = new IdentityHashMap<>();
  private final Cascades cascades;
  private boolean inBinlog;
  private Map<String, Long> repairs;
  private int owing;
  private long barrier;
  private long steps;

  /** That of the logged change which is being carried out, and so of its cascades. */
  private long millis = StreamRows.UNTIMED;

  /** {@code streams} takes what {@link StreamRows#put} puts out. */
  public CascadeHost(
      Setup setup, KeyedStateBackend<Integer> backend, ObjIntConsumer<byte[]> streams)
      throws Exception {
    this.backend = backend;
    this.streams = streams;
    selection = new Selection(setup.spec);
    this.setup = setup;
    database = new ChildReader(setup.login, setup.password, base());
    spaces = new StateSpaces(backend);
    backend.setCurrentKey(Captured.IN_ORDER);
    saved =
        backend.getPartitionedState(
            VoidNamespace.INSTANCE,
            VoidNamespaceSerializer.INSTANCE,
            new ValueStateDescriptor<>("cascades", Types.STRING));
    String json = saved.value();
    Saved before =
        json == null
            ? new Saved(false, base(), 0, postedRepairs(), Cascades.Saved.NONE)
            : Json.parse(json, Saved.class);
    cascades = new Cascades(onThisPrimary(before), spaces, database, this);
    repairs = before.repairs;
    owing = before.owing;
    inBinlog = before.inBinlog;
    if (!inBinlog) {
      CascadeGraph graph = selection.snapshotGraph();
      Stream<TableName> read = graph.tables().stream().filter(Table::read).map(Table::name);
      cascades.define(graph, json == null && setup.isNew ? Set.copyOf(read.toList()) : Set.of());
    }
  }

  private long base() {
    return setup.spec.primary().base();
  }

  private Cascades.Saved onThisPrimary(Saved before) {
    if (before.base == base()) {
      return before.cascades;
    } else if (before.cascades.ahead()) {
      String found =
          "MySQL at %s has taken over, and may lack rows that the job read for a cascade.";
      throw Cause.HISTORY_LOST
          .refusal(found.formatted(setup.login), Refusal.REFILL_ALL)
          .about(setup.spec.names());
    }
    return before.cascades.withoutHorizon();
  }

  public static boolean belongsIn(TaskInfo task) {
    return task.getIndexOfThisSubtask()
        == KeyGroupRangeAssignment.assignKeyToParallelOperator(
            Captured.IN_ORDER,
            task.getMaxNumberOfParallelSubtasks(),
            task.getNumberOfParallelSubtasks());
  }

  public void advance(long position) {
    inBinlog = true;
    cascades.advance(position);
  }

  public void take(byte[] message) {
    Message.deliver(message, cascades, logged -> millis = logged);
    millis = StreamRows.UNTIMED;
  }

  public long complete() {
    return cascades.complete();
  }

  /** Returns whether more can be done at once. */
  public boolean work() {
    backend.setCurrentKey(Captured.IN_ORDER);
    boolean more = cascades.work(TimeUnit.NANOSECONDS.toMillis(System.nanoTime()));
    steps += more ? 1 : 0;
    return more;
  }

  public boolean hasWork() {
    return cascades.hasWork();
  }

  public long takeSteps() {
    long taken = steps;
    steps = 0;
    return taken;
  }

  /** Why the rows that were out at the last {@link #save} are not those of one position. */
  public Optional<Doubt> doubt() {
    if (owing > 0) {
      return Optional.of(Doubt.LOAD);
    }
    return cascades.isExact() ? Optional.empty() : Optional.of(Doubt.CASCADE);
  }

  /**
   * Returns by how much the count {@link ProgressEntry#OWING} changes.
   *
   * @param ahead see {@link Captured#ahead}
   */
  public long save(long checkpoint, boolean ahead) throws IOException {
    barrier = checkpoint;
    backend.setCurrentKey(Captured.IN_ORDER);
    followRepairs();
    spaces.flush();
    int before = owing;
    owing = cascades.isLoaded() && !ahead ? 0 : 1;
    String now = Json.print(new Saved(inBinlog, base(), owing, repairs, cascades.save()));
    // Without cascades it stays the same, and RocksDB has nothing to flush.
    if (!now.equals(saved.value())) {
      saved.update(now);
    }
    targets.clear();
    return owing - before;
  }

  /** The rows that verify mends enter the job behind this state, which has missed them too. */
  private void followRepairs() {
    Map<String, Long> posted = cascades.hasChildren() ? postedRepairs() : repairs;
    if (!posted.equals(repairs)) {
      Predicate<CapturedTable> repaired =
          stream -> !Objects.equals(posted.get(stream.name()), repairs.get(stream.name()));
      cascades.refresh(table -> selection.captured(table).stream().anyMatch(repaired));
      repairs = posted;
    }
  }

  private Map<String, Long> postedRepairs() {
    return new Repairs(setup.store, setup.source).read();
  }

  @Override
  public void close() {
    cascades.close();
    database.close();
  }

  @Override
  public void emit(Table table, Object[] row, boolean delete) {
    Targets to = targets.computeIfAbsent(table, this::targets);
    for (StreamRows stream : to.streams) {
      stream.put(name -> row[to.positions.get(name)], delete, millis, streams);
    }
  }

  @Override
  public boolean mirrors(TableName table) {
    return setup.mirrors.cover(table, selection);
  }

  @Override
  public Listing list(Set<TableName> tables) {
    return setup.mirrors.list(tables, selection, () -> barrier);
  }

  @Override
  public AffectedTables affected(TableName table) {
    return selection.affected(List.of(table));
  }

  private record Targets(List<StreamRows> streams, Map<String, Integer> positions) {}

  private Targets targets(Table table) {
    Map<String, Integer> positions = new HashMap<>();
    selection.used(table.name()).forEach(u -> positions.put(u.name(), table.indexOf(u.name())));
    return new Targets(StreamRows.of(table.name(), selection), positions);
  }
}
