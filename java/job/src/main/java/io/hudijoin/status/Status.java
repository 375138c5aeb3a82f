package io.hudijoin.status;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.annotation.JsonValue;
import io.hudijoin.cut.Doubt;
import io.hudijoin.cut.Position;
import io.hudijoin.deployment.Deployment;
import io.hudijoin.source.SourceHandle;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * A run as its user sees it. Python's {@code Status} says what the shared fields mean.
 *
 * @param at the time from which its ages count, in milliseconds since 1970
 * @param stallSeconds how long a part may stand still before the run has stalled
 * @param webUrl without the secret of an embedded run
 * @param webFile the private file that has the whole address, or null
 */
public record Status(
    RunState state,
    String error,
    Map<String, Source> sources,
    Map<String, Table> tables,
    Map<String, SourceHandle.Records> topics,
    Activity activity,
    Double stillSeconds,
    String stillPart,
    String webUrl,
    String logPath,
    long at,
    double stallSeconds,
    String webFile,
    List<Deployment.Event> history,
    List<String> notices) {

  /** What a run that has not ended is doing. */
  public enum Activity {
    BUSY,
    IDLE,
    STALLED;

    @JsonValue
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** A MySQL table. */
  public record Source(String name, String phase, long snapshotRows, long estimatedRows) {
    static Source of(SourceHandle.Snapshot table) {
      String phase = table.inSnapshot() ? "snapshot" : "binlog";
      return new Source(table.name(), phase, table.snapshotRows(), table.estimatedRows());
    }
  }

  /** A written table. {@code lastCommit} is in milliseconds since 1970. */
  public record Table(
      @JsonUnwrapped Progress.Table counts,
      Double lagSeconds,
      Long lastCommit,
      String phase,
      String paused,
      double parquetLagSeconds,
      String catalog,
      String catalogError) {
    @JsonProperty
    List<Position> positions() {
      return counts.cut() == null ? List.of() : counts.cut().positions();
    }

    @JsonProperty
    Doubt notWhole() {
      return counts.cut() == null ? Doubt.LOAD : counts.cut().doubt();
    }
  }
}
