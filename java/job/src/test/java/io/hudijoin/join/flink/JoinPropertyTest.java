package io.hudijoin.join.flink;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudijoin.error.Refusal;
import io.hudijoin.join.FanOuts;
import io.hudijoin.operator.rules.Count;
import io.hudijoin.plan.Node;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Random joins and groups over a handful of keys, through random deliveries, flushes, restores and
 * rescaling, against a join from scratch. {@code -Dseeds=} runs more of them.
 */
class JoinPropertyTest {
  private static final int SEEDS = Integer.getInteger("seeds", 80);

  @TempDir(factory = InMemory.class)
  Path folder;

  /** For each count, the runs in which it rose above zero. */
  private final Map<Count, Set<Integer>> seen = new EnumMap<>(Count.class);

  /** Stars and snowflakes, joins of every kind, and repairs under a short and a long TTL. */
  @ParameterizedTest
  @CsvSource({"true, 0", "false, 0", "true, 1000", "true, 3600000"})
  void aFewSeeds(boolean lookUps, long ttl) {
    runAll(3, lookUps, ttl, false);
  }

  @Test
  void aFewSeedsWithGroups() {
    runAll(5, true, 0, true);
  }

  /** They share a key, and so need no look-up side. Few random plans have that with a NULL. */
  @Test
  void twoGroupsThatAreJoinedOnTheirKeys() {
    Random random = new Random(1);
    World world = new World(false, 3);
    Query left =
        Groups.group(Query.table("t0", "x"), List.of("x_a"), Map.of("n_v", Groups.count()));
    Query right =
        Groups.group(Query.table("t1", "y"), List.of("y_a"), Map.of("m_v", Groups.count()));
    Query both = left.join(right, "left", Map.of("x_a", "y_a"), 0, 0);
    run(world, new Simulation(world, both, random, folder, FanOuts.Pace.of(0)), random, 0, 0);
  }

  /** Groups, latest rows and unions, below joins and above them. */
  @Tag("slow")
  @ParameterizedTest
  @CsvSource({"true", "false"})
  void manySeedsWithGroups(boolean lookUps) {
    runAll(SEEDS, lookUps, 0, true);
  }

  @Tag("slow")
  @ParameterizedTest
  @CsvSource({
    "true, 0, WAITING REWRITING",
    "false, 0, REWRITING",
    "true, 1000, RETIRED STALE REPAIRED REWRITING",
    "true, 3600000, RETIRED STALE REPAIRED"
  })
  void manySeedsInWhichSomeCountsAreCommon(boolean lookUps, long ttl, String common) {
    runAll(SEEDS, lookUps, ttl, false);
    for (String what : common.split(" ")) {
      assertThat(seen.get(Count.valueOf(what)))
          .as("runs with %s", what)
          .hasSizeGreaterThan(SEEDS / 10);
    }
  }

  private void runAll(int runs, boolean lookUps, long ttl, boolean groups) {
    Random seeds = new Random(ttl + (lookUps ? 1 : 0));
    for (int run = 0; run < runs; run++) {
      Random random = new Random(seeds.nextLong());
      World world = new World(random.nextInt(3) == 0, 2 + random.nextInt(4));
      Simulation job =
          plan(world, random, new RandomQueries(random, lookUps, ttl, groups), groups ? 1 : 2, run);
      try {
        run(world, job, random, ttl, run);
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError("Run " + run + " fails: " + job.wide.input().shape(), e);
      }
    }
  }

  /** Only a TTL can get one of these queries refused. */
  private Simulation plan(
      World world, Random random, RandomQueries queries, int leastTables, int run) {
    FanOuts.Pace pace =
        new FanOuts.Pace(
            1 + random.nextInt(2),
            List.of(0, 2, 1000).get(random.nextInt(3)),
            0,
            1 + random.nextInt(2),
            List.of(1, 1000).get(random.nextInt(2)));
    while (true) {
      Query query = queries.next(leastTables + random.nextInt(1 + random.nextInt(4)));
      try {
        return new Simulation(world, query, random, folder.resolve("run-" + run), pace);
      } catch (Refusal refusal) {
        assertThat(refusal).hasMessageContaining("TTL");
      }
    }
  }

  private void run(World world, Simulation job, Random random, long ttl, int run) {
    List<String> tables =
        job.wide.nodes(Node.MySqlScan.class).stream().map(scan -> scan.table().name()).toList();
    job.onCompleted =
        checkpoint -> {
          Stream.of(Count.values())
              .filter(what -> checkpoint.count(what) > 0)
              .forEach(what -> seen.computeIfAbsent(what, any -> new HashSet<>()).add(run));
          // A repair from a mirror that the join reads can bring a row ahead of its time.
          if ((ttl == 0 || job.direct)
              && Stream.of(Count.REWRITING, Count.STALE, Count.QUEUED)
                  .allMatch(what -> checkpoint.count(what) == 0)) {
            job.assertExact(checkpoint);
          }
        };
    int patience = List.of(30, 300).get(random.nextInt(2));
    Runnable time = () -> job.now += random.nextInt(patience) == 0 ? ttl / 2 : 0;
    job.endFirstLoad();
    for (int round = 0; round < 4; round++) {
      int calm = List.of(8, 40, 200).get(random.nextInt(3));
      for (int step = 0; step < 1200; step++) {
        if (random.nextInt(calm) == 0) {
          world.change(tables.get(random.nextInt(tables.size())), random);
        } else if (random.nextInt(900) == 0) {
          job.restore();
        }
        job.step();
        time.run();
      }
      job.catchUp(time);
      job.assertExact(job.completed);
    }
    world.clear();
    job.catchUp(time);
    job.assertExact(job.completed);
    if (ttl == 0) {
      assertThat(job.completed.state.values()).allMatch(saved -> saved.keyed().isEmpty());
    }
    for (Count what : List.of(Count.WAITING, Count.STALE, Count.CONTESTED)) {
      assertThat(job.completed.count(what)).as("%s at the end", what).isZero();
    }
    job.network.close();
  }
}
