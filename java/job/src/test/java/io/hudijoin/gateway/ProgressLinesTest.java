package io.hudijoin.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudijoin.codec.Json;
import io.hudijoin.status.Progress;
import io.hudijoin.status.RunState;
import io.hudijoin.status.Status;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The lines that submit prints while a job runs. */
class ProgressLinesTest {
  private final Map<String, Status.Source> sources = new LinkedHashMap<>();
  private final Map<String, Status.Table> tables = new LinkedHashMap<>();
  private RunState state = RunState.RUNNING;
  private ProgressLines lines = new ProgressLines(any -> status(), false);

  @Test
  void eachThingIsSaidOnceAndAgainWhenItChanges() {
    source("orders", "snapshot", 1200);
    assertThat(next(true)).containsExactly("  shop.orders: snapshot, 1,200 of about 2,000 rows");
    assertThat(next(true)).isEmpty();
    state = RunState.RESTARTING;
    assertThat(next(false)).containsExactly("Restarting from the last checkpoint, after: Away.");
    state = RunState.RUNNING;
    source("orders", "binlog", 1200);
    assertThat(next(true))
        .containsExactly("Running again.", "  shop.orders: snapshot done, 1,200 rows");
    assertThat(next(true)).isEmpty();
  }

  @Test
  void manyTablesAreSummedUpAndOneThatComesLaterIsNot() {
    for (int i = 0; i < 50; i++) {
      source("t" + i, "snapshot", i % 2 * 10);
    }
    assertThat(next(false))
        .containsExactly("  50 MySQL tables: snapshot, 250 of about 100,000 rows");
    settleFifty();
    assertThat(next(true))
        .containsExactly(
            "  50 MySQL tables: snapshot done, 500 rows",
            "  50 tables written. `status` lists them.");
    source("late", "snapshot", 5);
    assertThat(next(true)).containsExactly("  shop.late: snapshot, 5 of about 2,000 rows");
  }

  @Test
  void aResumedRunTellsOnlyOfWhatItLoadsOrWrites() {
    lines = new ProgressLines(any -> status(), true);
    settleFifty();
    table("wide", 0, "loading", new Progress.Backfill(20, 90));
    assertThat(next(false)).containsExactly("  wide: loading, 20 of about 90 rows read from Hudi");
    table("t0", 8, "following", null);
    table("wide", 1, "following", null);
    assertThat(next(true)).containsExactly("  t0: at commit 8", "  wide: at commit 1");
  }

  @Test
  void aCatalogThatIsBehindIsToldOfOnceForAllTables() {
    lines = new ProgressLines(any -> status(), true);
    settleFifty();
    tables.replaceAll(
        (name, it) ->
            new Status.Table(it.counts(), null, null, "following", null, 0, "behind", "Away."));
    assertThat(next(true)).containsExactly("  The catalog is BEHIND. Away.");
    settleFifty();
    assertThat(next(true)).containsExactly("  The catalog has caught up.");
  }

  private void settleFifty() {
    for (int i = 0; i < 50; i++) {
      source("t" + i, "binlog", 10);
      table("t" + i, 7, "following", null);
    }
  }

  private void source(String name, String phase, long rows) {
    sources.put(name, new Status.Source("shop." + name, phase, rows, 2000));
  }

  private void table(String name, long commits, String phase, Progress.Backfill backfill) {
    var counts =
        new Progress.Table(name, commits, 0, 0, 0, 0, 0, 0, 0, List.of(), backfill, null, null);
    tables.put(name, new Status.Table(counts, null, null, phase, null, 0, null, null));
  }

  private String[] next(boolean caughtUp) {
    return Json.parse(lines.next(caughtUp), String[].class);
  }

  private Status status() {
    return new Status(
        state,
        "Away.",
        sources,
        tables,
        Map.of(),
        Status.Activity.BUSY,
        null,
        null,
        null,
        null,
        0,
        0,
        null,
        List.of(),
        List.of());
  }
}
