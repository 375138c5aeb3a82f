package io.hudijoin.join.flink;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudijoin.join.FanOuts;
import io.hudijoin.operator.rules.Count;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a right table alone does not show: how much is written, and when rows retire. */
class JoinRulesTest {
  private static final long TTL = 1_000;

  @TempDir(factory = InMemory.class)
  Path folder;

  private final World world = new World(false, 5);
  private final Query orders = Query.table("t0", "o");
  private final Query customers = Query.table("t1", "c");

  @Test
  void aChangeToAnUnusedColumnWritesNothing() {
    world.replace("t0", 10, 1, null, null, 0);
    world.replace("t1", 1, null, null, null, 0);
    Simulation job = start(withCustomer(0).select(List.of("o_id", "o_b", "c_v")));

    assertThat(writesFor(job, "t0", 10, 1, null, 7, 7)).isZero();
    assertThat(writesFor(job, "t1", 1, 7, 7, 7, 0)).isZero();
    assertThat(writesFor(job, "t1", 1, 7, 7, 7, 5)).isOne();
  }

  @Test
  void aChangeToAWideJoinIsOneWrite() {
    Query wide = orders;
    for (int arm = 0; arm < 9; arm++) {
      String alias = "x" + arm;
      Query table = Query.table(arm % 2 == 0 ? "t1" : "t2", alias);
      wide = wide.join(table, "left", Map.of(arm < 5 ? "o_a" : "o_b", alias + "_id"), 0, 0);
    }
    world.replace("t0", 10, 1, 1, null, 0);
    for (int id = 1; id <= 2; id++) {
      world.replace("t1", id, null, null, null, id);
      world.replace("t2", id, null, null, null, id);
    }
    Simulation job = start(wide);

    assertThat(writesFor(job, "t0", 10, 1, 1, null, 3)).isOne();
    assertThat(writesFor(job, "t0", 10, 2, 2, null, 3)).isOne();
  }

  @Test
  void aGroupIsWrittenOnlyWhenItsRowChanges() {
    world.replace("t0", 10, 1, null, null, 5);
    Simulation job =
        start(Groups.group(orders, List.of("o_a"), Map.of("top_v", Groups.extreme("o_v", true))));

    assertThat(writesFor(job, "t0", 11, 1, null, null, 4)).isZero();
    assertThat(writesFor(job, "t0", 10, 1, 7, 7, 5)).isZero();
    assertThat(writesFor(job, "t0", 10, 1, 7, 7, 3)).isOne();
  }

  @Test
  void theClockStartsAfterTheFirstLoad() {
    world.replace("t0", 10, 1, null, null, 0);
    Simulation job = start(withCustomer(TTL));
    assertThat(retiredAfter(job, 50 * TTL)).isZero();

    job.endFirstLoad();
    assertThat(retiredAfter(job, 0)).isZero();
    assertThat(retiredAfter(job, TTL - 1)).isZero();
    assertThat(retiredAfter(job, TTL)).isOne();
  }

  @Test
  void aRowThatKeepsChangingDoesNotRetire() {
    world.replace("t0", 10, 1, null, null, 0);
    Simulation job = start(withCustomer(TTL));
    job.endFirstLoad();
    for (int change = 1; change < 5; change++) {
      writesFor(job, "t0", 10, 1, null, null, change);
      assertThat(retiredAfter(job, TTL / 2)).isZero();
    }
    assertThat(retiredAfter(job, TTL)).isOne();
  }

  private Query withCustomer(long ttl) {
    return orders.join(customers, "left", Map.of("o_a", "c_id"), ttl, 0);
  }

  private Simulation start(Query query) {
    Simulation job = new Simulation(world, query, new Random(1), folder, FanOuts.Pace.of(0));
    job.catchUp(() -> {});
    return job;
  }

  private int writesFor(Simulation job, String table, Object... row) {
    int before = job.network.writes;
    world.replace(table, row);
    job.catchUp(() -> {});
    job.assertExact(job.completed);
    return job.network.writes - before;
  }

  private static long retiredAfter(Simulation job, long millis) {
    job.now += millis;
    for (int checkpoint = 0; checkpoint < 20; checkpoint++) {
      job.checkpoint();
    }
    return job.completed.count(Count.RETIRED);
  }
}
