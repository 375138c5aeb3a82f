package io.hudijoin.sink.hudi;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudijoin.progress.Effort;
import io.hudijoin.progress.ProgressStore;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A checkpoint times out by the time for which it stands still. */
class CheckpointWatchTest {
  @Test
  void workPutsTheTimeoutOff(@TempDir Path folder) {
    ProgressStore store = new ProgressStore(folder.toString());
    Duration limit = Duration.ofMillis(400);
    CompletableFuture<Throwable> failure = new CompletableFuture<>();
    try (var watch =
        new CheckpointWatch(new CheckpointWatch.Limit(limit, store), failure::complete)) {
      watch.begun(7);
      watch.ended(6);
      for (long end = System.nanoTime() + 3 * limit.toNanos(); System.nanoTime() < end; ) {
        Effort.note(store);
      }
      assertThat(failure).isNotDone();

      assertThat(failure).succeedsWithin(Duration.ofSeconds(30));
      assertThat(failure.join()).hasMessageContaining("Checkpoint 7 has stood still");
    }
  }
}
