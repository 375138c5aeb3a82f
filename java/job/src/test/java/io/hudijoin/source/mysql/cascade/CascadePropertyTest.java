package io.hudijoin.source.mysql.cascade;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudijoin.error.Refusal;
import io.hudijoin.row.Kind;
import io.hudijoin.source.mysql.cascade.CascadeGraph.Reference;
import io.hudijoin.source.mysql.cascade.CascadeGraph.Table;
import io.hudijoin.source.mysql.table.ForeignKey.Action;
import io.hudijoin.source.mysql.table.TableName;
import io.hudijoin.source.mysql.table.UsedColumn;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * The rules of cascades against tables of four values a column, so that keys go and come back all
 * the time. {@code -Dseeds=} runs more.
 */
class CascadePropertyTest {
  private static final int SEEDS = Integer.getInteger("seeds", 150);

  /** Tables as "name columns key", then foreign keys as "child columns > parent columns". */
  private static final List<String> SCHEMAS =
      List.of(
          "a i,v i; b i,a,v i; c i,b,v i; b a > a i; c b > b i",
          "a i i; b a,n,v a,n; c a,n,m a,n,m; b a > a i; c a,n > b a,n",
          "a i i; b i,a,n i; c i,a,n i; b a > a i; c a,n > b a,n",
          "a i i; t i,up,a i; c i,t i; t up > t i; t a > a i; c t > t i",
          "a i i; b i,a i; c a,b,v a,b; b a > a i; c a > a i; c b > b i",
          "a i,b i; b i,a i; c i,b i; a b > b i; b a > a i; c b > b i",
          "a i i; b a,v a; c b,v b; d c,n c,n; b a > a i; c b > b a; d c > c b");

  private Random random;
  private Engine engine;
  private Follower job;

  @Test
  void aSnapshotUnderWritesAndRestoresEndsEqual() {
    forEachSeed(
        seed -> {
          start(engine.graph);
          run(120);
          assertEndsEqual();
        });
  }

  @Test
  void onceExactEachTransactionIsReplayedWithoutAskingMySql() {
    forEachSeed(
        seed -> {
          start(engine.graph);
          assertEndsEqual();
          int views = job.views;
          for (int i = 0; i < 30 && engine.graph.references().get(0).copies(); i++) {
            engine.transact(0.4);
            while (job.transaction < engine.log.size()) {
              job.follow();
            }
            assertEqual();
            job.cascades.work(0);
          }
          assertThat(job.views).isEqualTo(views);
        });
  }

  @Test
  void keysThatAreFollowedLateEndEqualOrStop() {
    List<Boolean> stops = new ArrayList<>();
    forEachSeed(
        seed -> {
          List<Reference> some =
              engine.graph.references().stream().filter(any -> random.nextBoolean()).toList();
          start(new CascadeGraph(engine.graph.tables(), some));
          job.mirrored = seed % 4 > 0;
          assertEndsEqual();
          while (random.nextInt(5) > 0) {
            engine.transact(0.4);
          }
          job.define(engine.graph, Set.of());
          try {
            run(80);
            assertEndsEqual();
          } catch (Refusal stop) {
            assertThat(stop).hasMessageContaining("no mirror");
            stops.add(job.mirrored);
          }
        });
    assertThat(stops).containsOnly(false);
  }

  @Test
  void theCompletePositionRisesUnderNonstopCascades() {
    forEachSeed(
        seed -> {
          start(engine.graph);
          job.racing = 0.8;
          long goal = engine.log.size();
          for (int i = 0; i < 60 && job.cascades.complete() < goal; i++) {
            engine.transact(0.4);
            job.cascades.work(0);
            while (job.transaction < engine.log.size()) {
              job.follow();
            }
          }
          assertThat(job.cascades.complete()).isGreaterThanOrEqualTo(goal);
        });
  }

  private void forEachSeed(Consumer<Integer> test) {
    for (int seed = 0; seed < SEEDS; seed++) {
      random = new Random(seed * 7919L);
      String schema = SCHEMAS.get(seed % SCHEMAS.size());
      engine = engine(schema);
      for (int i = 0; i < 15; i++) {
        engine.transact(0.9);
      }
      job = new Follower(engine, random);
      try {
        test.accept(seed);
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError("Seed " + seed + ": " + engine.graph.references(), e);
      }
    }
  }

  private Engine engine(String schema) {
    List<Table> tables = new ArrayList<>();
    List<Reference> references = new ArrayList<>();
    Map<TableName, List<String>> keys = new HashMap<>();
    boolean copies = random.nextInt(4) > 0;
    for (String part : schema.split("; ")) {
      String[] words = part.split(" ");
      TableName name = new TableName("d", words[0]);
      List<String> columns = List.of(words[1].split(","));
      List<String> last = List.of(words[words.length - 1].split(","));
      if (words.length == 3) {
        List<UsedColumn> typed =
            columns.stream().map(each -> new UsedColumn(each, "int", Kind.INT, null)).toList();
        tables.add(new Table(name, typed, last, random.nextInt(4) > 0, true));
        keys.put(name, last);
      } else {
        TableName parent = new TableName("d", words[3]);
        references.add(
            new Reference(name, columns, parent, last, action(), action(), columns, copies));
      }
    }
    return new Engine(new CascadeGraph(tables, references), keys, random);
  }

  private Action action() {
    int choice = random.nextInt(8);
    return choice == 0 ? Action.RESTRICT : choice < 3 ? Action.SET_NULL : Action.CASCADE;
  }

  /** Reads the chunks of all tables in any order. Only the whole graph meets writes meanwhile. */
  private void start(CascadeGraph graph) {
    List<Table> read = graph.tables().stream().filter(Table::read).toList();
    job.define(graph, read.stream().map(Table::name).collect(Collectors.toSet()));
    job.racing = graph.equals(engine.graph) ? random.nextDouble(0.7) : 0;
    List<Runnable> chunks = new ArrayList<>();
    for (Table table : read) {
      Stream.iterate(0, i -> i + 1)
          .limit(Follower.CHUNKS)
          .forEach(i -> chunks.add(() -> job.snapshot(table, i)));
    }
    Collections.shuffle(chunks, random);
    chunks.forEach(Runnable::run);
  }

  private void run(int steps) {
    job.racing = random.nextDouble(0.5);
    for (int i = 0; i < steps; i++) {
      switch (random.nextInt(12)) {
        case 0 -> engine.transact(0.4);
        case 1, 2 -> job.cascades.work(i * 1000L);
        case 3 -> {
          if (random.nextInt(3) == 0) {
            job.restore();
          }
        }
        default -> job.follow();
      }
    }
  }

  private void assertEndsEqual() {
    job.racing = 0;
    while (job.transaction < engine.log.size()) {
      job.follow();
    }
    job.follow();
    for (int i = 0; i < 200 && job.cascades.complete() < engine.log.size(); i++) {
      job.cascades.work(0);
    }
    assertThat(job.cascades.complete()).isEqualTo(engine.log.size());
    assertEqual();
    job.cascades.work(0);
  }

  private void assertEqual() {
    for (Table table : engine.graph.tables()) {
      if (table.read()) {
        assertThat(job.mirrors.get(table.name()).values())
            .as(table.name().table())
            .containsExactlyInAnyOrderElementsOf(engine.rows(table.name()));
      }
    }
  }
}
