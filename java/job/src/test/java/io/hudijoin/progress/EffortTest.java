package io.hudijoin.progress;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.apache.flink.runtime.metrics.TimerGauge;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EffortTest {
  private static volatile byte[] row;

  @Test
  void aThreadThatSpinsIsStillAndOneThatWorksSlowlyIsNot() {
    Pulse pulse = new Pulse();
    Runnable spin = () -> within(Duration.ofMillis(20), () -> {}, () -> false);
    assertThat(within(Duration.ofSeconds(10), spin, () -> pulse.stillMillis() > 200)).isTrue();
    assertThat(within(Duration.ofSeconds(10), EffortTest::work, () -> pulse.stillMillis() == 0))
        .isTrue();
  }

  @Test
  void aTaskPostsOnlyWhileItWorksWithoutABreak(@TempDir Path folder) throws InterruptedException {
    ProgressStore store = new ProgressStore(folder.toString());
    BooleanSupplier posted = () -> !store.read(Effort.ID).equals(ProgressEntry.NONE);
    TimerGauge idle = new TimerGauge();
    idle.markStart();
    try (Effort effort = new Effort(idle, store)) {
      assertThat(within(Duration.ofMillis(1300), EffortTest::work, posted)).isFalse();
      idle.markEnd();
      effort.pauseFor(
          () -> assertThat(within(Duration.ofSeconds(2), EffortTest::work, posted)).isFalse());
      assertThat(within(Duration.ofSeconds(30), EffortTest::work, posted)).isTrue();
    }
  }

  private static void work() {
    row = new byte[100];
  }

  private static boolean within(Duration time, Runnable step, BooleanSupplier condition) {
    for (long start = System.nanoTime(); System.nanoTime() - start < time.toNanos(); ) {
      step.run();
      if (condition.getAsBoolean()) {
        return true;
      }
    }
    return false;
  }
}
