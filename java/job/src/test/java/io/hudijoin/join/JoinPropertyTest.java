package io.hudijoin.join;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** After every checkpoint the wide table is compared with a join from scratch. */
class JoinPropertyTest {
  private static final int SEEDS = 1500;
  private static final int KEYS = 4;
  private static final long TTL = 10;

  @Test
  void equalsTheJoinFromScratchWhateverTheDeliveryOrder() {
    for (long seed = 0; seed < SEEDS; seed++) {
      new Trial(seed, 0).run();
    }
  }

  @Test
  void withATtlOnlyRetiredRowsDifferAndAllOfThoseAreCountedAsStale() {
    int wrongRows = 0;
    for (long seed = 0; seed < SEEDS; seed++) {
      wrongRows += new Trial(seed, TTL).run();
    }
    assertThat(wrongRows).as("the trials reach stale rows").isGreaterThan(100);
  }

  /** One random star, and tables that change at random. */
  private static final class Trial {
    private record Order(String value, String[] foreignKeys) {}

    private record Partner(String id, String value) {}

    private final long seed;
    private final SplittableRandom random;
    private final Shape shape;
    private final Driver driver;
    private final Map<String, Order> orders = new TreeMap<>();
    private final List<Map<String, Partner>> lookedUp = new ArrayList<>();
    private final List<Consumer<Driver>> sinceCheckpoint = new ArrayList<>();
    private int wrongRows;

    Trial(long seed, long ttl) {
      this.seed = seed;
      random = new SplittableRandom(seed);
      shape =
          new Shape(
              IntStream.range(0, 1 + random.nextInt(3))
                  .mapToObj(slot -> new Shape.Slot(random.nextBoolean(), random.nextInt(3) == 0))
                  .toList(),
              ttl);
      shape.slots().forEach(slot -> lookedUp.add(new HashMap<>()));
      driver = new Driver(shape, seed, 1 + random.nextInt(3));
    }

    /** Returns how many wrong rows it saw, all of which were accounted for. */
    int run() {
      for (int step = 0; step < 120; step++) {
        int dice = random.nextInt(100);
        if (dice < 40) {
          changeOrder();
        } else if (dice < 65) {
          changeLookedUp();
        } else if (dice < 83) {
          driver.deliver(random.nextInt(12));
        } else if (dice < 91) {
          driver.advance(random.nextInt((int) TTL));
        } else if (dice < 97) {
          checkpoint();
        } else {
          driver.restore(1 + random.nextInt(3));
          sinceCheckpoint.forEach(change -> change.accept(driver));
        }
      }
      checkpoint();
      emptyTheTables();
      return wrongRows;
    }

    private void changeOrder() {
      String id = id();
      if (random.nextInt(4) == 0) {
        orders.remove(id);
        apply(job -> job.delete(id));
        return;
      }
      String[] keys =
          orders.containsKey(id) && random.nextBoolean()
              ? orders.get(id).foreignKeys
              : shape.slots().stream()
                  .map(slot -> slot.shared() || random.nextInt(5) == 0 ? null : id())
                  .toArray(String[]::new);
      Order order =
          new Order("o" + random.nextInt(2) + Arrays.toString(keys).replace(" ", ""), keys);
      orders.put(id, order);
      apply(job -> job.upsert(id, order.value, keys));
    }

    private void changeLookedUp() {
      int slot = random.nextInt(lookedUp.size());
      String key = id();
      // Another spelling of the key is another row to the source, and travels apart.
      String id = !shape.slots().get(slot).shared() && random.nextInt(4) == 0 ? key + " " : key;
      String value = random.nextInt(4) == 0 ? null : "v" + random.nextInt(3);
      Partner old = lookedUp.get(slot).remove(key);
      if (old != null && !old.id.equals(id)) {
        apply(job -> job.lookedUp(slot, old.id, null));
      }
      if (value != null) {
        lookedUp.get(slot).put(key, new Partner(id, value));
      }
      apply(job -> job.lookedUp(slot, id, value));
    }

    private void checkpoint() {
      driver.checkpoint();
      sinceCheckpoint.clear();
      int wrong = 0;
      int waiting = 0;
      for (int i = 0; i < KEYS; i++) {
        String id = Integer.toString(i);
        String expected = fromScratch(id);
        if (orders.containsKey(id) && !driver.isInState(id)) {
          assertThat(shape.retires()).as("seed %d loses row %s", seed, id).isTrue();
          wrong += Objects.equals(driver.wide().get(id), expected) ? 0 : 1;
        } else {
          assertThat(driver.wide().get(id)).as("seed %d, row %s", seed, id).isEqualTo(expected);
          waiting += orders.containsKey(id) && expected == null ? 1 : 0;
        }
      }
      assertThat(driver.count(Counts.Of.STALE))
          .as("stale rows of seed %d", seed)
          .isGreaterThanOrEqualTo(wrong);
      assertThat(driver.count(Counts.Of.WAITING))
          .as("waiting rows of seed %d", seed)
          .isEqualTo(waiting);
      wrongRows += wrong;
    }

    private String fromScratch(String id) {
      Order order = orders.get(id);
      if (order == null) {
        return null;
      }
      StringJoiner row = new StringJoiner(" ").add(order.value);
      for (int slot = 0; slot < lookedUp.size(); slot++) {
        Partner partner =
            lookedUp.get(slot).get(shape.slots().get(slot).shared() ? id : order.foreignKeys[slot]);
        if (partner == null && shape.slots().get(slot).required()) {
          return null;
        }
        row.add(partner == null ? "-" : partner.value);
      }
      return row.toString();
    }

    private void emptyTheTables() {
      orders.keySet().forEach(driver::delete);
      for (int slot = 0; slot < lookedUp.size(); slot++) {
        for (Partner partner : lookedUp.get(slot).values()) {
          driver.lookedUp(slot, partner.id, null);
        }
      }
      driver.checkpoint();
      assertThat(driver.wide()).as("seed %d", seed).isEmpty();
      if (!shape.retires()) {
        assertThat(driver.stateEntries()).as("state that seed %d leaks", seed).isZero();
      }
    }

    private void apply(Consumer<Driver> change) {
      sinceCheckpoint.add(change);
      change.accept(driver);
    }

    private String id() {
      return Integer.toString(random.nextInt(KEYS));
    }
  }
}
