package io.hudijoin.sink.hudi.feed;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudijoin.progress.ProgressEntry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** A reader goes from a table's files to its changes, whatever the timing. */
class ChangeoverTest {
  @Test
  void onceItIsDoneTheReaderEqualsTheTableAtEveryBarrier() {
    for (long seed = 0; seed < 500; seed++) {
      Random random = new Random(seed);
      Changeover changeover = new Changeover(false);
      Map<String, Integer> table = new HashMap<>();
      Map<String, Integer> reader = new HashMap<>();
      List<Map<String, Integer>> commits = new ArrayList<>();
      Queue<Map.Entry<String, Integer>> reading = new ArrayDeque<>();
      ProgressEntry committed = ProgressEntry.NONE;
      int begun = 0;
      long posted = ProgressEntry.IN_SNAPSHOT;
      for (int checkpoint = 1; checkpoint <= 60; checkpoint++) {
        Map<String, Integer> epoch = new HashMap<>();
        for (int step = random.nextInt(12); step > 0; step--) {
          if (random.nextInt(4) == 0) {
            String key = "" + random.nextInt(5);
            epoch.put(key, random.nextInt());
            table.put(key, epoch.get(key));
            if (changeover.takesWritten(key)) {
              reader.put(key, epoch.get(key));
            }
          } else if (!reading.isEmpty()) {
            Map.Entry<String, Integer> row = reading.remove();
            if (changeover.takesFromFile(row::getKey)) {
              reader.put(row.getKey(), row.getValue());
            }
          } else if (begun < commits.size()) {
            reading.addAll(commits.get(begun++).entrySet());
          }
        }
        changeover.advance(checkpoint, committed, posted);
        if (changeover.isDone()) {
          assertThat(reader).as("seed %d", seed).isEqualTo(table);
        }
        if (!epoch.isEmpty()) {
          commits.add(epoch);
        }
        // Either note can be late.
        committed = random.nextBoolean() ? committed : entry(checkpoint, commits.size());
        posted = random.nextBoolean() ? posted : begun - (reading.isEmpty() ? 0 : 1);
      }
      assertThat(changeover.isDone()).as("seed %d", seed).isTrue();
    }
  }

  @Test
  void aReaderThatIsFarBehindHoldsNoKeys() {
    Changeover changeover = new Changeover(false);
    changeover.advance(9, entry(8, 8), 5);
    assertThat(changeover.takesWritten("a")).isFalse();
    assertThat(changeover.takesFromFile(() -> "a")).isTrue();
  }

  @Test
  void withTooManyKeysItGoesBackToTheFiles() {
    Changeover changeover = new Changeover(false);
    changeover.advance(9, entry(8, 8), 7);
    for (int key = 0; key < Changeover.MOST_KEYS; key++) {
      changeover.takesWritten("" + key);
    }
    assertThat(changeover.takesFromFile(() -> "0")).isFalse();

    assertThat(changeover.takesWritten("one more")).isFalse();
    assertThat(changeover.takesFromFile(() -> "0")).isTrue();
    changeover.advance(10, entry(9, 9), 9);
    assertThat(changeover.isDone()).isFalse();
  }

  private static ProgressEntry entry(long checkpoint, long commits) {
    return new ProgressEntry(checkpoint, commits, Map.of());
  }
}
