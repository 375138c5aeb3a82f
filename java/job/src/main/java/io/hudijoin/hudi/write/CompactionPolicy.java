package io.hudijoin.hudi.write;

import io.hudijoin.hudi.HudiOptions;
import io.hudijoin.hudi.Slice;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.Timeline;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.hudi.config.HoodieCompactionConfig;

/**
 * Which file groups are due for compaction: those whose log files have grown large against their
 * base file, and those that have a write from before the <em>goal</em>. The goal moves up to the
 * present when the oldest write is about to be late, or when someone asks.
 */
public final class CompactionPolicy {
  /** A row takes about three times as much in a log file, so the logs then have more rows. */
  private static final int LOG_BYTES_PER_BASE_BYTE = 4;

  private static final long LEAST_LOG_BYTES = 32L << 20;

  /** Each costs every reader a request, and keeps its commit from being archived. */
  private static final int MOST_LOG_FILES = 50;

  /** So that time alone has a table compacted for at most a tenth of the time. */
  private static final int RESTS_PER_COMPACTION = 9;

  private final Duration within;
  private final Map<String, String> options;
  private boolean loading;
  private String goal = "";
  private long spentMillis;
  private long lastMillis;
  private long restsUntil;

  public CompactionPolicy(TableSpec table) {
    within = table.compactWithin();
    options = table.options();
  }

  /** While a table loads, size makes nothing due. Its rows are new, so a merge would drop none. */
  public void loading(boolean now) {
    loading = now;
  }

  /** All writes up to an instant are due. */
  public void aimAt(String instant) {
    goal = instant.compareTo(goal) > 0 ? instant : goal;
  }

  /** Whether Parquet has all writes up to the goal, or never will. */
  public boolean isMet(Backlog backlog) {
    return within == null || backlog.since().filter(it -> it.compareTo(goal) <= 0).isEmpty();
  }

  /**
   * The base files of the groups to compact.
   *
   * @param last the instant of the last write
   * @param delayMillis how long a plan that is not made now would have to wait
   */
  public List<Slice> due(Backlog backlog, String last, long now, long delayMillis) {
    if (within == null || backlog.since().isEmpty()) {
      return List.of();
    }
    long age = now - Timeline.millis(backlog.since().get());
    boolean late = age + delayMillis + lastMillis >= within.toMillis();
    boolean crowded = !backlog.matching(logs -> logs.files() >= MOST_LOG_FILES).isEmpty();
    boolean triggered = (late || crowded) && now >= restsUntil || isAskedFor(backlog, age);
    if (triggered && isMet(backlog)) {
      aimAt(last);
    }
    return backlog.matching(logs -> logs.since().compareTo(goal) <= 0 || isLarge(logs)).stream()
        .map(Backlog.Logs::base)
        .toList();
  }

  /** Hears how long a compaction has taken, with the backlogs before and after it. */
  public void compacted(Backlog before, Backlog after, long millis, long now) {
    if (!isMet(before)) {
      spentMillis += millis;
      if (isMet(after)) {
        lastMillis = spentMillis;
        restsUntil = now + RESTS_PER_COMPACTION * spentMillis;
        spentMillis = 0;
      }
    }
  }

  private boolean isLarge(Backlog.Logs logs) {
    return !loading
        && logs.bytes() >= Math.max(LEAST_LOG_BYTES, LOG_BYTES_PER_BASE_BYTE * logs.baseBytes());
  }

  /** Hudi's own triggers count only for a table that sets one of their options. */
  private boolean isAskedFor(Backlog backlog, long ageMillis) {
    if (options.keySet().stream().noneMatch(key -> key.startsWith("hoodie.compact.inline."))) {
      return false;
    }
    Properties all = HudiOptions.resolve(options);
    boolean many =
        backlog.commits()
            >= HudiOptions.number(all, HoodieCompactionConfig.INLINE_COMPACT_NUM_DELTA_COMMITS);
    boolean old =
        ageMillis / 1000
            >= HudiOptions.number(all, HoodieCompactionConfig.INLINE_COMPACT_TIME_DELTA_SECONDS);
    return switch (all.getProperty(
        HoodieCompactionConfig.INLINE_COMPACT_TRIGGER_STRATEGY.key(), "NUM_COMMITS")) {
      case "TIME_ELAPSED" -> old;
      case "NUM_OR_TIME" -> many || old;
      case "NUM_AND_TIME" -> many && old;
      default -> many;
    };
  }
}
