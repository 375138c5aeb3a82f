package io.hudijoin.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.hudijoin.codec.Json;
import io.hudijoin.deployment.JobRecord.ControlFiles;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Failure;
import io.hudijoin.error.Refusal;
import io.hudijoin.status.Progress;
import io.hudijoin.status.RunReport;
import io.hudijoin.status.RunState;
import io.hudijoin.status.Status;
import io.hudijoin.status.Status.Activity;
import io.hudijoin.storage.Location;
import io.hudijoin.storage.fencing.JobLock;
import io.hudijoin.storage.fencing.Lease;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What another process makes of a job's record. */
@SuppressWarnings("try")
class RemoteControlTest {
  /** As the release that wrote format 2 has it. All of its times are 1,000 s after 1970. */
  private static final String FORMAT_2 =
      """
      {"format": 2, "progress": {"state": "%s",
        "sources": [
          {"name": "shop.orders", "inSnapshot": true, "snapshotRows": 5, "estimatedRows": 9},
          {"name": "shop.orders", "inSnapshot": false, "snapshotRows": 9, "estimatedRows": 9}],
        "topics": [{"name": "people", "records": 4, "rejected": 3, "skipped": 2, "late": 1}],
        "tables": [%s, %s]},
       "pace": {"idle": true, "movedAt": 1000000, "stillPart": "the commit of table wide",
        "tasksMovedAt": 1000000, "tables": {
          "wide": {"asOf": 1000000, "committedAt": 1000000},
          "new": {"asOf": -1, "committedAt": -1}}},
       "error": null, "commit_every_millis": 200, "web_url": "http://127.0.0.1:8081",
       "log_path": "log", "web_file": "private.url", "stall_millis": null}
      """;

  private static final String TABLE =
      """
      {"name": "%s", "commits": 1, "waiting": 2, "retired": 3, "stale": 4, "repaired": 5,
       "rewriting": 6, "contested": 7, "stateBytes": 8}
      """;

  private static final String FORMAT_1 =
      """
      {"format": 1, "progress": {"state": "running", "sources": [], "topics": [], "tables": []},
       "pace": {"idle": true, "movedAt": 0, "tables": {}}, "error": null,
       "commit_every_millis": 60000, "web_url": "http://127.0.0.1:8081", "log_path": "log"}
      """;

  private Location record;
  private RemoteControl control;

  @BeforeEach
  void makeRecord(@TempDir Path folder) throws IOException {
    record = Location.of(folder.resolve("job"));
    control = new RemoteControl("job", record, null);
    lock().close();
  }

  @Test
  void theReleasedFormatGivesAgesAsOfTheReader() throws IOException {
    publish(format2("running"));
    try (JobLock run = lock()) {
      Status status = control.report().statusAt(1_002_540);
      assertThat(status.activity()).isEqualTo(Activity.IDLE);
      assertThat(status.stillSeconds()).isEqualTo(2.5);
      assertThat(status.sources().values())
          .containsExactly(new Status.Source("shop.orders", "snapshot", 5, 9));
      assertThat(status.topics().get("people").rejected()).isEqualTo(3);
      assertThat(status.tables().values())
          .containsExactly(
              new Status.Table(counts("wide"), 2.5, 1_000_000L, "following", null, 0, null, null),
              new Status.Table(counts("new"), null, null, "loading", null, 0, null, null));

      assertThat(control.report().statusAt(1_120_100).activity()).isEqualTo(Activity.STALLED);
      RunReport impatient = new RemoteControl("job", record, 2000L).report();
      assertThat(impatient.statusAt(1_002_540).activity()).isEqualTo(Activity.STALLED);
    }
  }

  @Test
  void theFirstFormatStallsAfterThreeLongCommitIntervals() throws IOException {
    publish(FORMAT_1);
    try (JobLock run = lock()) {
      assertThat(control.report().statusAt(180_000).activity()).isEqualTo(Activity.IDLE);
      Status later = control.report().statusAt(181_000);
      assertThat(later.activity()).isEqualTo(Activity.STALLED);
      assertThat(later.stillPart()).isEqualTo("a part of it");
    }
  }

  @Test
  void anEarlierFormatHasOnlyTheMessageOfItsFailure() {
    publish(FORMAT_1.replace("running", "failed").replace("null", "\"It broke.\""));
    assertThat(control.report().failure()).isEqualTo(new Failure("It broke.", null, List.of()));
    assertThat(control.report().status().error()).isEqualTo("It broke.");
  }

  @Test
  void aPublishedReportIsReadBackAndHasAFlatStatusForPython() {
    publish(format2("running"));
    Failure gone = new Failure("It is gone.", Cause.TABLE_MISSING, List.of("shop.orders"));
    RunReport report = control.report().in(RunState.FAILED, gone);
    String text = Json.print(new RunReport.Published(report, report.statusAt(1_002_000)));
    publish(text);
    assertThat(control.report()).isEqualTo(report);
    assertThat(new RemoteControl("job", record, 2000L).report().failure()).isEqualTo(gone);

    JsonNode file = Json.parse(text, JsonNode.class);
    assertThat(file.at("/format").isInt()).isTrue();
    assertThat(file.at("/status/error").textValue()).isEqualTo("It is gone.");
    String times =
        ", \"lagSeconds\": 2.0, \"lastCommit\": 1000000, \"phase\": \"following\", \"paused\":"
            + " null, \"held\": [], \"backfill\": null, \"loggedSince\": null,"
            + " \"parquetLagSeconds\": 0.0, \"catalog\": null, \"catalogError\": null, \"cut\":"
            + " null, \"positions\": [], \"notWhole\": \"load\"}";
    assertThat(file.at("/status/tables/wide"))
        .isEqualTo(Json.parse(TABLE.formatted("wide").replace("}", times), JsonNode.class));
  }

  @Test
  void aLaterFormatOrFieldIsRefused() {
    for (String later : List.of("\"format\": 4", "\"format\": 1, \"refills\": []")) {
      publish(FORMAT_1.replace("\"format\": 1", later));
      assertRefuses(control::report, Cause.LATER_FORMAT);
    }
  }

  @Test
  void aRunThatHoldsNothingHasFailedUnlessItSaidThatItStopped() {
    publish(format2("running"));
    Status killed = control.report().statusAt(1_000_000);
    assertThat(killed.state()).isEqualTo(RunState.FAILED);
    assertThat(killed.error()).contains("ended without saving");
    assertThat(killed.activity()).isNull();
    assertThat(killed.webUrl()).isNull();

    publish(format2("stopped"));
    assertThat(control.report().state()).isEqualTo(RunState.STOPPED);
    assertThat(control.stop(Duration.ZERO, "0s")).isFalse();
    assertThat(new ControlFiles(record).stop().exists()).isFalse();
  }

  @Test
  void withNoReportTheLockOrTheLeaseTells() throws IOException {
    for (String spoilt : List.of("", "\0\0\0")) {
      publish(spoilt);
      assertThat(control.report().state()).isEqualTo(RunState.STOPPED);
    }
    try (Lease onCluster = Lease.acquire(JobLock.leaseFolder(record)).orElseThrow()) {
      assertThat(control.report().statusAt(0).activity()).isEqualTo(Activity.BUSY);
      assertThat(control.report().state()).isEqualTo(RunState.STARTING);
    }
    assertThat(control.report().state()).isEqualTo(RunState.STOPPED);
  }

  @Test
  void aJobThatWasNeverSubmittedGetsNoRecord() {
    Location none = record.parent().resolve("other");
    assertRefuses(new RemoteControl("other", none, null)::hurry, Cause.RUN_STATE);
    assertThat(none.exists()).isFalse();
  }

  @Test
  void aStopWaitsForTheLockAndTellsWhyNothingWasSaved() throws Exception {
    publish(format2("running"));
    Location request = new ControlFiles(record).stop();
    CompletableFuture<Void> stop;
    try (JobLock run = lock()) {
      assertRefuses(() -> control.stop(Duration.ZERO, "0s"), Cause.RUN_STATE);
      request.delete();
      stop = CompletableFuture.runAsync(control::stop);
      while (!request.exists() && !stop.isDone()) {
        Thread.onSpinWait();
      }
      Refusal stalled = Cause.STALLED.refusal("It hangs.", "wait.").about("wide");
      publish(Json.print(control.report().in(RunState.FAILED, Failure.of(stalled))));
      assertThat(stop).isNotDone();
    }
    assertThat(stop.handle((none, thrown) -> ((RunError) thrown.getCause()).failure()).get())
        .isEqualTo(
            new Failure(
                "Job job has ended without a savepoint. It hangs.\nFix: wait.",
                Cause.STALLED,
                List.of("wide")));
  }

  private static void assertRefuses(Runnable step, Cause cause) {
    assertThatThrownBy(step::run)
        .isInstanceOfSatisfying(Refusal.class, each -> assertThat(each.cause()).isEqualTo(cause));
  }

  private static Progress.Table counts(String name) {
    return new Progress.Table(name, 1, 2, 3, 4, 5, 6, 7, 8, List.of(), null, null, null);
  }

  private static String format2(String state) {
    return FORMAT_2.formatted(state, TABLE.formatted("wide"), TABLE.formatted("new"));
  }

  private JobLock lock() throws IOException {
    return JobLock.acquire(record, false, "It is running");
  }

  private void publish(String text) {
    new ControlFiles(record).status().write(text.getBytes(StandardCharsets.UTF_8), false);
  }
}
