package io.hudijoin.status;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.hudijoin.catalog.Standing;
import io.hudijoin.error.Failure;
import io.hudijoin.source.SourceHandle;
import io.hudijoin.status.Status.Activity;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * What a run says of itself at one moment: the file status.json. It holds times and not ages, so
 * the report of a process that hangs turns into a stall.
 *
 * @param pace null if the run has not reported yet
 * @param failure why it has failed or is restarting, or null
 * @param stallMillis what the run was told to take for a stall, or null for the default
 * @param catalogs by the name of each table that has one
 */
@JsonIgnoreProperties("status")
public record RunReport(
    int format,
    Progress progress,
    Lag.Reading pace,
    @JsonProperty("error") Failure failure,
    @JsonProperty("commit_every_millis") long commitEveryMillis,
    @JsonProperty("web_url") String webUrl,
    @JsonProperty("web_file") String webFile,
    @JsonProperty("log_path") String logPath,
    @JsonProperty("stall_millis") Long stallMillis,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, Standing> catalogs) {
  public static final int FORMAT = 3;

  private static final long LEAST_STALL_MILLIS = 120_000;
  private static final int INTERVALS_TO_A_STALL = 3;

  public RunReport {
    catalogs = catalogs == null ? Map.of() : catalogs;
  }

  /** The file also has the status as of its writing, for a reader that starts no JVM. */
  public record Published(@JsonUnwrapped RunReport report, Status status) {}

  /** For a record that has no report in it. */
  public static RunReport blank(RunState state) {
    Progress none = new Progress(state, List.of(), List.of(), List.of(), null, null, null);
    return new RunReport(FORMAT, none, null, null, 0, null, null, null, null, null);
  }

  public RunState state() {
    return progress.state();
  }

  /** The same progress in another state. {@code failure} may be null. */
  public RunReport in(RunState state, Failure failure) {
    Progress same =
        new Progress(
            state,
            progress.sources(),
            progress.topics(),
            progress.tables(),
            progress.paused(),
            progress.history(),
            progress.notices());
    return new RunReport(
        format,
        same,
        pace,
        failure,
        commitEveryMillis,
        webUrl,
        webFile,
        logPath,
        stallMillis,
        catalogs);
  }

  /** Unlike a source or a compaction that stands still, tasks that hang hold a savepoint up. */
  public boolean tasksHang(long now) {
    return secondsSince(pace.tasksMovedAt(), now) > stallSeconds();
  }

  public Status status() {
    return statusAt(System.currentTimeMillis());
  }

  /** The status that follows from it at a time no earlier than its own. */
  public Status statusAt(long now) {
    boolean live = !state().hasEnded();
    boolean measured = live && pace != null;
    return new Status(
        state(),
        failure == null ? null : failure.message(),
        sources(),
        byName(
            progress.tables().stream().map(each -> table(each, now)), each -> each.counts().name()),
        byName(progress.topics().stream(), SourceHandle.Records::name),
        live ? activity(now) : null,
        measured ? secondsSince(pace.movedAt(), now) : null,
        measured ? Objects.requireNonNullElse(pace.stillPart(), "a part of it") : null,
        live ? webUrl : null,
        logPath,
        now,
        stallSeconds(),
        webFile,
        progress.history(),
        progress.notices());
  }

  private Activity activity(long now) {
    if (pace != null && secondsSince(pace.movedAt(), now) > stallSeconds()) {
      return Activity.STALLED;
    }
    return state() == RunState.RUNNING && pace.idle() ? Activity.IDLE : Activity.BUSY;
  }

  /** A table that two sources read shows the one that is still loading. */
  private Map<String, Status.Source> sources() {
    Stream<SourceHandle.Snapshot> loadingLast =
        progress.sources().stream().sorted(Comparator.comparing(SourceHandle.Snapshot::inSnapshot));
    return byName(loadingLast.map(Status.Source::of), Status.Source::name);
  }

  private Status.Table table(Progress.Table counts, long now) {
    Lag.Table times = pace.tables().get(counts.name());
    boolean loading = times.asOf() < 0;
    Failure pause = progress.fault(counts.name());
    String phase = loading ? "loading" : "following";
    if (progress.paused().containsKey(counts.name())) {
      phase = pause == null ? "dropped" : "paused";
    }
    Standing catalog = catalogs.get(counts.name());
    return new Status.Table(
        counts,
        loading ? null : secondsSince(times.asOf(), now),
        times.committedAt() < 0 ? null : times.committedAt(),
        phase,
        pause == null ? null : pause.message(),
        counts.loggedSince() == null ? 0 : secondsSince(counts.loggedSince(), now),
        catalog == null ? null : catalog.current() ? "current" : "behind",
        catalog == null || catalog.trouble() == null ? null : catalog.trouble().message());
  }

  private double stallSeconds() {
    long usual = Math.max(LEAST_STALL_MILLIS, INTERVALS_TO_A_STALL * commitEveryMillis);
    return Objects.requireNonNullElse(stallMillis, usual) / 1000.0;
  }

  /** To a tenth. */
  private static double secondsSince(long millis, long now) {
    return Math.max(0, Math.round((now - millis) / 100.0) / 10.0);
  }

  /** In order. Of two with one name, the later counts. */
  private static <T> Map<String, T> byName(Stream<T> all, Function<T, String> name) {
    Map<String, T> named = new LinkedHashMap<>();
    all.forEach(each -> named.put(name.apply(each), each));
    return named;
  }
}
