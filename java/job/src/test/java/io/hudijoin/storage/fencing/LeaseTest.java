package io.hudijoin.storage.fencing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hudijoin.codec.Json;
import io.hudijoin.error.Refusal;
import io.hudijoin.hudi.Commit;
import io.hudijoin.hudi.TestTable;
import io.hudijoin.hudi.Timeline;
import io.hudijoin.hudi.write.TableWriter;
import io.hudijoin.storage.Draft;
import io.hudijoin.storage.Hadoop;
import io.hudijoin.storage.Location;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.apache.flink.util.ExceptionUtils;
import org.apache.hadoop.fs.FileSystem;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LeaseTest {
  @TempDir private Path folder;
  private Location leased;

  @BeforeEach
  void start() {
    leased = Location.of(folder.resolve("lease"));
  }

  @Test
  void aThreadThatIsShutOutChangesNoFile() {
    Location file = Location.of(folder.resolve("file"));
    FutureTask<Void> write = new FutureTask<>(() -> file.write(new byte[1], false), null);
    Thread thread = new Thread(write);
    Fence.shutOut(thread);
    thread.start();
    assertThatThrownBy(write::get).hasCauseInstanceOf(Refusal.class);
    assertThat(file.exists()).isFalse();
  }

  @Test
  void aHeldLeaseIsRefusedAndAReleasedOneIsFree() {
    Lease first = Lease.acquire(leased).orElseThrow();
    assertThat(Lease.acquire(leased)).isEmpty();
    first.close();
    try (Lease second = Lease.acquire(leased).orElseThrow()) {
      second.term().requireCurrent();
      assertThatThrownBy(first::turn).isInstanceOf(Refusal.class);
      assertThatThrownBy(() -> Lease.currentOf(leased, first.term().run()))
          .isInstanceOf(Refusal.class);
    }
  }

  @Test
  void ofRunsThatStartTogetherAtMostOneHoldsIt() throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(4);
    long won = 0;
    for (int round = 0; round < 20; round++) {
      Location contested = leased.resolve("round-" + round);
      Callable<Optional<Lease>> run = () -> Lease.acquire(contested);
      List<Future<Optional<Lease>>> runs = threads.invokeAll(List.of(run, run, run, run));
      int holders = 0;
      for (Future<Optional<Lease>> each : runs) {
        holders += each.get().isPresent() ? 1 : 0;
        each.get().ifPresent(Lease::close);
      }
      assertThat(holders).isLessThanOrEqualTo(1);
      won += holders;
    }
    threads.shutdown();
    assertThat(won).isPositive();
  }

  @Test
  void theFileOfARivalThatDiedBeforeItWithdrewDoesNotFreeIt() {
    try (Lease holder = Lease.acquire(leased).orElseThrow()) {
      for (String rival : List.of("0", "z")) {
        Json.write(
            leased.resolve("000000000001_" + rival + ".json"), Map.of("at", 0, "released", true));
      }
      assertThat(Lease.currentOf(leased, holder.term().run())).isEqualTo(holder.term());
      assertThat(Lease.acquire(leased)).isEmpty();
    }
  }

  @Test
  void theProcessThatHandsItOnDoesNotReleaseIt() {
    Lease submitter = Lease.acquire(leased).orElseThrow();
    try (Lease coordinator = new Lease(submitter.term().next())) {
      submitter.close();
      assertThat(Lease.isHeld(leased)).isTrue();
      assertThat(Lease.Term.newest(leased)).containsExactly(coordinator.term());
    }
  }

  @Test
  @SuppressWarnings("try")
  void aTaskThatWakesAfterItsTermChangesNothing() throws IOException {
    Location path = Location.of(folder.resolve("table"));
    TestTable table = new TestTable(Path.of(path.path()), 0);
    Timeline timeline = new Timeline(table.spec());
    Commit commit = new Commit(1, timeline.newInstant(), 1);
    timeline.open(commit.instant());
    TableWriter writer = new TableWriter(table.spec());
    table.add(writer, 1, 1);
    List<String> stats = writer.flush(commit.instant());
    table.add(writer, 2, 2);
    List<Location> before = path.files().toList();
    Location log = path.resolve(".half-written.log.1");
    OutputStream open =
        FileSystem.get(URI.create("file:///"), Hadoop.fenced())
            .create(new org.apache.hadoop.fs.Path(log.path()));
    Draft draft = path.resolve("note").draft(false);

    try (Lease lease = Lease.acquire(leased).orElseThrow();
        Fence fence = Fence.raise(lease.term(), List.of(path.path()))) {
      lease.turn();
      Stream.<ThrowingCallable>of(
              open::close,
              draft::publish,
              () -> writer.flush(commit.instant()),
              () -> timeline.complete(commit, stats, TestTable.cutAt(0)),
              () -> timeline.rollBack(commit.instant()),
              () -> timeline.announce(commit),
              path::delete)
          .forEach(
              change ->
                  assertThatThrownBy(change)
                      .matches(e -> ExceptionUtils.findThrowable(e, Refusal.class).isPresent()));
      Location.of(folder.resolve("table-2")).write(new byte[0], false);
    }
    assertThat(path.files()).containsExactlyInAnyOrderElementsOf(before);
  }
}
