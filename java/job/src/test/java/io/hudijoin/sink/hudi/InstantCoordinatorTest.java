package io.hudijoin.sink.hudi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.TestTable;
import io.hudijoin.hudi.Timeline;
import java.io.OutputStream;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.flink.runtime.operators.coordination.OperatorCoordinator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InstantCoordinatorTest {
  private final List<String> callsToFlink = new CopyOnWriteArrayList<>();

  @TempDir Path folder;

  @Test
  void writersThatPassedOneCheckpointGetOneOpenInstant() throws Exception {
    TableSpec table = new TestTable(folder, 0).spec();
    try (InstantCoordinator coordinator = coordinator(table)) {
      String first = ask(coordinator, 0).get();
      coordinator.checkpointCoordinator(1, new CompletableFuture<>());
      String second = ask(coordinator, 1).get();

      assertThat(ask(coordinator, 0).get()).isEqualTo(first).isLessThan(second);
      assertThat(new Timeline(table).pending()).containsExactly(first, second);
    }
  }

  @Test
  void noCallWaitsForStorageThatHangs() throws Exception {
    InstantCoordinator coordinator = coordinator(new TestTable(folder, 0).spec());
    Path stuck = folder.resolve(".hoodie/hoodie.properties");
    Files.delete(stuck);
    assertThat(new ProcessBuilder("mkfifo", stuck.toString()).start().waitFor()).isZero();

    assertTimeoutPreemptively(
        Duration.ofSeconds(20),
        () -> {
          CompletableFuture<byte[]> checkpoint = new CompletableFuture<>();
          coordinator.start();
          coordinator.resetToCheckpoint(1, new byte[0]);
          coordinator.checkpointCoordinator(2, checkpoint);
          // A pipe opens for writing once it has a reader, which then waits for bytes.
          try (OutputStream pipe = Files.newOutputStream(stuck)) {
            CompletableFuture<String> instant = ask(coordinator, 2);
            coordinator.notifyCheckpointComplete(2);
            coordinator.subtaskReset(0, 2);
            coordinator.close();

            assertThat(checkpoint).isNotDone();
            assertThat(instant).isNotDone();
            assertThat(callsToFlink).isEmpty();
            Files.delete(stuck);
          }
        });
  }

  private InstantCoordinator coordinator(TableSpec table) {
    Object context =
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {OperatorCoordinator.Context.class},
            (proxy, method, arguments) -> callsToFlink.add(method.getName()));
    return new InstantCoordinator(table, null, null, (OperatorCoordinator.Context) context);
  }

  private static CompletableFuture<String> ask(InstantCoordinator coordinator, long after) {
    return coordinator
        .handleCoordinationRequest(new InstantCoordinator.Ask(after, false))
        .thenApply(InstantCoordinator::instant);
  }
}
