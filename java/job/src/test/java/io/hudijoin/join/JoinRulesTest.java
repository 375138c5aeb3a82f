package io.hudijoin.join;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What the comparison with a join from scratch cannot see: writes, counts and the clock. */
class JoinRulesTest {
  private static final Shape.Slot LINKED = new Shape.Slot(true, false);
  private static final Shape.Slot SHARED = new Shape.Slot(true, true);

  private static Driver joined(Shape.Slot slot, long ttl) {
    Driver driver = new Driver(new Shape(List.of(slot), ttl), 0, 2);
    driver.lookedUp(0, "1", "ann");
    driver.upsert("1", "order", slot.shared() ? null : "1");
    driver.checkpoint();
    assertThat(driver.wide()).isEqualTo(Map.of("1", "order ann"));
    driver.takeWrites();
    return driver;
  }

  @Test
  void aRowThatDidNotChangeIsNotWritten() {
    Driver driver = joined(LINKED, 0);
    driver.lookedUp(0, "1", "ann");
    driver.upsert("1", "order", "1");
    driver.delete("7");
    driver.checkpoint();
    assertThat(driver.takeWrites()).isZero();
  }

  @Test
  void eachChangeRestartsARowsClock() {
    Driver driver = joined(LINKED, 100);
    driver.advance(99);
    driver.upsert("1", "again", "1");
    driver.checkpoint();
    driver.advance(99);
    assertThat(driver.isInState("1")).isTrue();
    driver.advance(1);
    assertThat(driver.isInState("1")).isFalse();
  }

  @Test
  void theClockStandsUntilTheFirstSnapshotIsIn() {
    Driver driver = joined(LINKED, 100);
    driver.loadedAt(Router.LOADING);
    driver.advance(1000);
    driver.loadedAt(1051);
    driver.advance(149);
    assertThat(driver.isInState("1")).isTrue();
    driver.advance(1);
    assertThat(driver.isInState("1")).isFalse();
  }

  @Test
  void aRetiredRowKeepsItsWideRowAndIsStaleOnceItsPartnerChanges() {
    for (Shape.Slot slot : List.of(LINKED, SHARED)) {
      Driver driver = joined(slot, 100);
      driver.advance(100);
      driver.lookedUp(0, "1", "ann");
      driver.checkpoint();
      assertThat(driver.stateEntries()).as("only the looked-up row").isOne();
      assertThat(driver.count(Counts.Of.RETIRED)).isOne();
      assertThat(driver.count(Counts.Of.STALE)).isZero();

      for (String name : List.of("bob", "cy")) {
        driver.lookedUp(0, "1", name);
        driver.checkpoint();
        assertThat(driver.count(Counts.Of.STALE)).isOne();
      }
      assertThat(driver.wide()).isEqualTo(Map.of("1", "order ann"));
      assertThat(driver.takeWrites()).isZero();
    }
  }

  @Test
  void aStaleRowOnASharedKeyIsNoLongerCountedOnceItChanges() {
    Driver driver = joined(SHARED, 100);
    driver.advance(100);
    driver.checkpoint();
    driver.lookedUp(0, "1", "bob");
    driver.checkpoint();
    driver.upsert("1", "again", (String) null);
    driver.checkpoint();
    assertThat(driver.wide()).isEqualTo(Map.of("1", "again bob"));
    assertThat(driver.count(Counts.Of.STALE)).isZero();
  }

  @Test
  void aMassRetirementIsSpreadOverCheckpoints() {
    Driver driver = new Driver(new Shape(List.of(SHARED), 100), 0, 1);
    for (int id = 0; id < 100_010; id++) {
      driver.upsert(Integer.toString(id), "order", (String) null);
      driver.deliver(2);
    }
    driver.advance(100);
    assertThat(driver.count(Counts.Of.RETIRED)).isEqualTo(100_000);
    driver.barrierAtRouters();
    driver.advance(60_000);
    assertThat(driver.count(Counts.Of.RETIRED)).isEqualTo(100_010);
  }
}
