package io.hudijoin.hudi.write;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudijoin.hudi.Slice;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.Timeline;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** When file groups are compacted, by a clock of seconds that starts at 0. */
class CompactionPolicyTest {
  private static final long MB = 1 << 20;

  private Backlog backlog = new Backlog();
  private CompactionPolicy policy = policy(Duration.ofMinutes(5), Map.of());
  private String last = "";

  @Test
  void allLogsAreCompactedOneLookBeforeTheOldestWouldBeLate() {
    write(0, "a.log", 1);
    write(200, "b.log", 1);
    write(200, "c.parquet", 1);

    assertThat(due(289)).isEmpty();
    assertThat(due(290)).containsExactlyInAnyOrder("a", "b");
  }

  @Test
  void aGroupWhoseLogsOutgrowItsBaseFileIsCompactedAlone() {
    write(0, "a.parquet", 100 * MB);
    write(0, "b.parquet", MB);
    write(1, "a.log", 399 * MB);
    write(1, "b.log", 31 * MB);
    assertThat(due(2)).isEmpty();

    write(2, "a.log", MB);
    assertThat(due(3)).containsExactly("a");
  }

  @Test
  void whileATableLoadsOnlyTimeMakesAGroupDue() {
    policy.loading(true);
    write(0, "a.parquet", MB);
    write(0, "a.log", 999 * MB);
    assertThat(due(289)).isEmpty();
    assertThat(due(290)).containsExactly("a");
  }

  @Test
  void timeAloneTakesATenthAtMostButARequestDoesNotWait() {
    write(0, "a.log", 1);
    assertThat(due(300)).containsExactly("a");
    compact(100, 400);
    write(400, "a.log", 1);

    assertThat(due(1299)).isEmpty();
    assertThat(due(1300)).containsExactly("a");

    compact(100, 1400);
    write(1401, "a.log", 1);
    policy.aimAt(last);
    assertThat(policy.isMet(backlog)).isFalse();
    assertThat(due(1402)).containsExactly("a");
  }

  @Test
  void aCompactionBeginsEarlierByTheTimeThatTheLastHasTaken() {
    write(0, "a.log", 1);
    due(300);
    compact(20, 320);
    write(1000, "a.log", 1);

    assertThat(due(1269)).isEmpty();
    assertThat(due(1270)).containsExactly("a");
  }

  @Test
  void manySmallLogFilesDoNotWaitForTheTime() {
    for (int second = 0; second < 49; second++) {
      write(second, "a.log", 1);
    }
    assertThat(due(49)).isEmpty();
    write(49, "a.log", 1);
    assertThat(due(50)).containsExactly("a");
  }

  @Test
  void withoutCompactionNothingIsEverDueOrAwaited() {
    policy = policy(null, Map.of());
    write(0, "a.log", 500 * MB);
    policy.aimAt(last);

    assertThat(due(100_000)).isEmpty();
    assertThat(policy.isMet(backlog)).isTrue();
  }

  @ParameterizedTest
  @CsvSource({
    "NUM_COMMITS, 1, 100, false",
    "NUM_COMMITS, 2, 2, true",
    "TIME_ELAPSED, 2, 59, false",
    "TIME_ELAPSED, 1, 60, true",
    "NUM_OR_TIME, 1, 60, true",
    "NUM_AND_TIME, 2, 59, false",
    "NUM_AND_TIME, 2, 60, true"
  })
  void hudisOwnTriggersCountWhereTheyAreSet(String strategy, int commits, int now, boolean due) {
    policy =
        policy(
            Duration.ofHours(1),
            Map.of(
                "hoodie.compact.inline.trigger.strategy", strategy,
                "hoodie.compact.inline.max.delta.commits", "2",
                "hoodie.compact.inline.max.delta.seconds", "60"));
    for (int second = 0; second < commits; second++) {
      write(second, "a.log", 1);
    }
    assertThat(due(now)).hasSize(due ? 1 : 0);
  }

  private static CompactionPolicy policy(Duration within, Map<String, String> options) {
    return new CompactionPolicy(new TableSpec("", null, within, 0, options));
  }

  /** The file's name starts with that of its group. */
  private void write(long second, String file, long bytes) {
    last = Timeline.time(second * 1000);
    String stat = "{'partitionPath': '', 'fileId': '%c', 'path': '%s', 'fileSizeInBytes': %d}";
    backlog.add(last, List.of(stat.replace('\'', '"').formatted(file.charAt(0), file, bytes)));
  }

  /** With a look every 10 seconds. */
  private List<String> due(long second) {
    return policy.due(backlog, last, second * 1000, 10_000).stream().map(Slice::fileId).toList();
  }

  private void compact(long seconds, long until) {
    Backlog before = backlog;
    backlog = new Backlog();
    policy.compacted(before, backlog, seconds * 1000, until * 1000);
  }
}
