package io.hudijoin.join.flink;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudijoin.description.JobDescription;
import io.hudijoin.description.JobDescription.FromMySql;
import io.hudijoin.description.JobDescription.Input;
import io.hudijoin.description.JobDescription.Write;
import io.hudijoin.join.FanOuts;
import io.hudijoin.join.flink.Network.Checkpoint;
import io.hudijoin.join.ttl.Mirror;
import io.hudijoin.operator.rules.Key;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Plan;
import io.hudijoin.plan.Planner;
import io.hudijoin.plan.Precedent;
import io.hudijoin.progress.CatchUp;
import io.hudijoin.progress.ProgressEntry;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.row.Rows;
import io.hudijoin.row.Schema;
import io.hudijoin.storage.Location;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.Spliterator;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.flink.table.data.RowData;

/**
 * Runs the operators that the planner and {@link Joins} make of a query, one step at a time and by
 * a manual clock. It stands for the sources, the checkpoints and the mirrors around them.
 */
final class Simulation {
  private static final String WIDE = "wide";
  private static final int MOST_STEPS = 2_000_000;

  final boolean direct;
  final ProgressStore store;
  final Plan.Table wide;
  long now = 1;
  Network network;
  Checkpoint completed;
  Consumer<Checkpoint> onCompleted = any -> {};

  private final World world;
  private final Query query;
  private final Random random;
  private final Topology topology;
  private final Map<String, Integer> positions = new TreeMap<>();
  private final Queue<Runnable> notices = new ArrayDeque<>();
  private final Map<String, Rows> packers = new HashMap<>();
  private Checkpoint mirrored;
  private Checkpoint open;
  private long lastId;
  private boolean awaited;

  /** The first snapshot is over once the store has a note of the source "load". */
  Simulation(World world, Query query, Random random, Path folder, FanOuts.Pace pace) {
    this.world = world;
    this.query = query;
    this.random = random;
    direct = random.nextBoolean();
    List<Write> writes = new ArrayList<>();
    World.TABLES.forEach(table -> writes.add(write(table, new FromMySql("db", "shop", table))));
    writes.add(write(WIDE, query.input()));
    JobDescription job =
        new JobDescription(
            1, "job", "", 1, 1, Map.of(), List.of(world.server()), writes, Map.of(), null, null);
    Plan plan = Planner.plan(job, Query::compile, any -> Precedent.NONE);
    plan.tables().forEach(t -> packers.put(t.name(), new Rows(t.input().schema().columns())));
    wide = plan.tables().get(World.TABLES.size());
    store = new ProgressStore(folder.toString());
    CatchUp firstLoad =
        new CatchUp(
            store,
            List.of(new CatchUp.Stage(WIDE, List.of("load"), List.of(), List.of())),
            Map.of("load", 0L),
            Map.of());
    topology =
        new Topology(
            wide,
            scans ->
                new Joins(WIDE, scans, store, firstLoad, Location.of(folder), Lake::new, pace));
    World.TABLES.forEach(table -> positions.put(table, 0));
    completed = new Checkpoint(0, positions);
    restore();
  }

  void endFirstLoad() {
    store.post("load", new ProgressEntry(0, 0, Map.of()));
  }

  /** All since the last completed checkpoint is lost, and the parallelism may change. */
  void restore() {
    if (network != null) {
      network.close();
    }
    network = new Network(topology, wide.input().schema(), completed, random, () -> now);
    positions.putAll(completed.positions);
    notices.clear();
    open = null;
    lastId = completed.id;
    mirrored = completed;
  }

  void step() {
    int dice = random.nextInt(100);
    if (dice < 12) {
      read(World.TABLES.get(random.nextInt(World.TABLES.size())));
    } else if (dice < 55) {
      network.deliver();
    } else if (dice < 94) {
      network.stir();
    } else if (dice < 97) {
      Optional.ofNullable(notices.poll()).ifPresent(Runnable::run);
    } else if (open == null) {
      open = new Checkpoint(++lastId, positions);
      network.start(open);
    } else if (network.hasPassed(open)) {
      if (random.nextInt(10) > 0) {
        complete(open);
      }
      open = null;
    }
  }

  /** Steps until the product's own {@link CatchUp} says that the table is complete. */
  void catchUp(Runnable betweenSteps) {
    long changes = World.TABLES.stream().mapToLong(table -> world.log(table).size()).sum();
    List<String> joins = wide.nodes(Node.Joined.class).stream().map(Node.Joined::id).toList();
    CatchUp wait =
        new CatchUp(
            store,
            List.of(new CatchUp.Stage(WIDE, List.of("db"), joins, List.of())),
            Map.of("db", changes),
            Map.of());
    awaited = true;
    for (int steps = 1; steps % 50 > 0 || !wait.poll(); steps++) {
      assertThat(steps < MOST_STEPS).as("catches up").isTrue();
      step();
      betweenSteps.run();
    }
    awaited = false;
  }

  void checkpoint() {
    for (long goal = lastId + 1; completed.id < goal || !notices.isEmpty(); ) {
      step();
    }
  }

  /** Compares the table with a join from scratch of all that the checkpoint has read. */
  void assertExact(Checkpoint checkpoint) {
    int[] columns = wide.input().schema().positions(query.names());
    assertThat(
            checkpoint.table.values().stream()
                .map(row -> IntStream.of(columns).mapToObj(row::get).toList().toString())
                .sorted()
                .toList())
        .isEqualTo(
            query.meaning().apply(t -> world.rows(t, checkpoint.positions.get(t))).stream()
                .map(row -> query.names().stream().map(row::get).toList().toString())
                .sorted()
                .toList());
  }

  private static Write write(String name, Input input) {
    return new Write(
        name, "shop", name, input, null, false, List.of(), null, true, 0, Map.of(), null, null,
        null, null, null);
  }

  private void read(String table) {
    int position = positions.get(table);
    if (position < world.log(table).size()) {
      World.Change change = world.log(table).get(position);
      int task = Math.floorMod(change.key().toString().hashCode(), network.parallelism);
      network.send(table, task, "", row(table, change.row(), change.delete()));
      positions.put(table, position + 1);
    }
  }

  private RowData row(String table, List<Object> values, boolean delete) {
    return packers.get(table).row(values.toArray(), delete);
  }

  private void complete(Checkpoint checkpoint) {
    completed = checkpoint;
    network.completed(checkpoint);
    List<Runnable> news = new ArrayList<>();
    news.add(() -> mirrored = checkpoint);
    if (awaited) {
      int read = checkpoint.positions.values().stream().mapToInt(at -> at).sum();
      news.add(() -> post("db", checkpoint, read, Map.of()));
      news.add(() -> post(ProgressStore.table(WIDE), checkpoint, 0, Map.of()));
    }
    checkpoint.counts.forEach(
        (join, sums) ->
            news.add(() -> post(join, checkpoint, checkpoint.pendingSince.get(join), sums)));
    Collections.shuffle(news, random);
    notices.addAll(news);
    // A late notice is at most a few checkpoints late.
    while (notices.size() > 2 * news.size()) {
      notices.remove().run();
    }
    onCompleted.accept(checkpoint);
  }

  private void post(String id, Checkpoint checkpoint, long position, Map<String, Long> counts) {
    store.post(id, new ProgressEntry(checkpoint.id, position, counts));
  }

  /** Beside a direct join a mirror lags the stream. One that the join reads is ahead of it. */
  private final class Lake implements Mirror<RowData> {
    private static final long serialVersionUID = 1L;

    private final String table;
    private final Schema schema;

    Lake(Node.Scan scan) {
      schema = scan.schema();
      table = ((Node.MySqlScan) scan).table().name();
    }

    @Override
    public long covers(long known) {
      return direct ? mirrored.id : known;
    }

    @Override
    public Stream<RowData> scan(List<RowData> keys) {
      Supplier<Spliterator<List<Object>>> rows =
          () ->
              world
                  .rows(table, direct ? mirrored.positions.get(table) : world.log(table).size())
                  .spliterator();
      Stream<RowData> all =
          StreamSupport.stream(rows, 0, false).map(each -> row(table, each, false));
      if (keys == null) {
        return all;
      }
      Set<Key> wanted =
          keys.stream().map(JoinKeys.identity(schema)::of).collect(Collectors.toSet());
      return all.filter(row -> wanted.contains(JoinKeys.identity(schema).of(row)));
    }
  }
}
