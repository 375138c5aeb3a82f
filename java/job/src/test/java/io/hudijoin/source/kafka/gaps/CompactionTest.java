package io.hudijoin.source.kafka.gaps;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.hudijoin.progress.ProgressStore;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CompactionTest {
  private static final Map<Integer, Long> NOTHING = Map.of(0, 0L);

  @Test
  void timeCountsFromTheLastLookThatEndedByAnOffset() {
    Compaction known = Compaction.since(1000, NOTHING, 100).seeing(1050, Map.of(0, 7L), NOTHING);
    assertFalse(known.isOverdue(0, 6, 1099));
    assertTrue(known.isOverdue(0, 6, 1100));
    assertFalse(known.isOverdue(0, 7, 1149));
    assertTrue(known.isOverdue(0, 7, 1150));
    assertFalse(known.isOverdue(1, 0, 1149), "a partition that came later");
    assertFalse(known.keeping(Compaction.FOREVER).isOverdue(0, 6, System.currentTimeMillis()));
  }

  @Test
  void afterAStopTheLowerOfTheSettingsThatWereToldCounts() {
    Compaction told = Compaction.since(0, NOTHING, 100);
    assertEquals(100, told.keepingAtMost(Compaction.FOREVER).retention());
    assertEquals(50, told.keepingAtMost(50).retention());
    assertEquals(100, told.keepingAtMost(Compaction.UNTOLD).retention());
    Compaction untold = told.keeping(Compaction.UNTOLD);
    assertFalse(untold.isOverdue(0, 0, 86_399_999));
    assertTrue(untold.isOverdue(0, 0, 86_400_000));
    assertFalse(untold.keepingAtMost(90_000_000).isOverdue(0, 0, 86_400_000));
  }

  @Test
  void anIdleSourceKeepsOneTime(@TempDir Path folder) {
    Map<Integer, Long> ends = Map.of(0, 7L, 1, 0L);
    Compaction known =
        Compaction.since(1, NOTHING, 100).seeing(2, ends, NOTHING).seeing(3, ends, Map.of(0, 7L));
    assertEquals(Set.of(3L), known.ends().keySet());
    ProgressStore store = new ProgressStore(folder.toString());
    known.post(store, "topic:t");
    assertEquals(known, Compaction.read(store, "topic:t"));
  }

  /** The topic gains an offset in each unit of time. */
  @Test
  void aSourceThatStaysBehindIsJudgedByItsLag() {
    for (long lag : new long[] {10, 1000, 5000}) {
      Compaction known = Compaction.since(0, NOTHING, lag * 3 / 2);
      for (long now = 1; now < 20_000; now++) {
        long read = Math.max(0, now - lag);
        known = known.seeing(now, Map.of(0, now), Map.of(0, read));
        assertFalse(known.isOverdue(0, read, now), lag + " behind at " + now);
        assertTrue(known.keeping(now - read).isOverdue(0, read, now));
        assertTrue(known.ends().size() <= 24);
      }
    }
  }
}
