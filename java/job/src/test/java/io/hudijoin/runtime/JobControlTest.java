package io.hudijoin.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudijoin.deployment.JobRecord;
import io.hudijoin.deployment.Launch;
import io.hudijoin.deployment.Reload;
import io.hudijoin.deployment.Shop;
import io.hudijoin.error.Cause;
import io.hudijoin.progress.ProgressEntry;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.status.JobMonitor;
import io.hudijoin.status.Lag;
import io.hudijoin.status.RunState;
import io.hudijoin.storage.Location;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A run that copies another job's table, and catches up after its only measurement. */
class JobControlTest implements JobHost {
  private JobRecord record;
  private JobMonitor monitor;
  private JobControl control;
  private RunState state = RunState.RUNNING;
  private boolean takenOver;
  private long began;

  @BeforeEach
  void catchUp(@TempDir Path folder) throws IOException {
    Launch launch = new Launch(Reload.NONE, null, null);
    Shop shop = new Shop(folder).define("orders", "id int").write("orders", Shop.mysql("orders"));
    JobRecord.open(shop.describe("mirror"), launch, Map.of()).close();
    Shop copy = new Shop(folder).write("copy", shop.read("orders"));
    record = JobRecord.open(copy.describe("job"), launch, Map.of());
    monitor = new JobMonitor(record);
    control =
        new JobControl(
            new JobControl.Settings("job", record.folder(), 1000, null, null, null, "log", "log"),
            this);
    began = System.currentTimeMillis();
    monitor.measure();
    record.sources().ends().forEach((source, end) -> post(source, end.position()));
    post(ProgressStore.table("copy"), 1);
    assertThat(savedAsOf()).isEqualTo(Lag.UNKNOWN);
  }

  @AfterEach
  void release() throws IOException {
    record.close();
  }

  @Test
  void theLastReportSavesTheLagThatItRead() {
    control.stop();
    assertThat(control.report().state()).isEqualTo(RunState.STOPPED);
    assertThat(savedAsOf())
        .isGreaterThanOrEqualTo(began)
        .isEqualTo(control.report().pace().tables().get("copy").asOf());
  }

  @Test
  void aRunThatHasLostTheRecordSavesNothing() {
    takenOver = true;
    monitor.pace();
    monitor.measure();
    control.stop();
    assertThat(savedAsOf()).isEqualTo(Lag.UNKNOWN);
  }

  private void post(String part, long position) {
    record.store().post(part, new ProgressEntry(1, position, Map.of()));
  }

  private long savedAsOf() {
    return record.store().read(ProgressStore.asOf("copy")).position();
  }

  @Override
  public RunState state() {
    return state;
  }

  @Override
  public Throwable failure() {
    return null;
  }

  @Override
  public JobMonitor monitor() {
    return monitor;
  }

  @Override
  public CompletableFuture<?> checkpoint() {
    return CompletableFuture.completedFuture(null);
  }

  @Override
  public CompletableFuture<?> stopWithSavepoint(Location folder) {
    return cancel();
  }

  @Override
  public CompletableFuture<?> cancel() {
    state = RunState.STOPPED;
    return CompletableFuture.completedFuture(null);
  }

  @Override
  public void dispose(boolean hung) {
    control.close();
  }

  @Override
  public void requireRecord() {
    if (takenOver) {
      throw Cause.RUN_STATE.refusal("A later run has the record.", "none is needed.");
    }
  }
}
