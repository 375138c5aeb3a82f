package io.hudijoin.hudi.cut;

import io.hudijoin.codec.Json;
import io.hudijoin.cut.Cut;
import io.hudijoin.cut.Doubt;
import io.hudijoin.cut.Position;
import io.hudijoin.hudi.Commit;
import io.hudijoin.hudi.TableClient;
import io.hudijoin.hudi.TableInfo;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.Timeline;
import io.hudijoin.storage.Location;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flink.shaded.guava31.com.google.common.collect.Lists;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;

/**
 * The {@link Cut}s of a table over time. Each commit has its own in its metadata. But a table can
 * become whole, or stop being so, with no row changing, as when the binlog passes the end of its
 * snapshot. A file lists the last such turns, so that they take no commit.
 */
public final class CutLog {
  private static final String WHOLE = "hudijoin.whole";
  private static final String REASON = "hudijoin.reason";
  private static final String POSITIONS = "hudijoin.positions";
  private static final int MOST_TURNS = 32;

  /**
   * What the table has held from a checkpoint on.
   *
   * @param instant that of its last commit by then, or "" if it had none
   */
  public record Entry(long checkpoint, String instant, Cut cut) {}

  private final TableSpec table;

  public CutLog(TableSpec table) {
    this.table = table;
  }

  /** For a commit's metadata. */
  public static Map<String, String> metadata(Cut cut) {
    return cut.isWhole()
        ? Map.of(WHOLE, "true", POSITIONS, Json.print(cut.positions()))
        : Map.of(WHOLE, "false", REASON, cut.doubt().toString());
  }

  /** Notes a turn at a checkpoint that has made no commit. */
  public void turn(long checkpoint, Commit last, Cut cut) {
    List<Entry> turns = new ArrayList<>(turns());
    turns.add(new Entry(checkpoint, last.instant(), cut));
    Json.writeSynced(file(), turns.subList(Math.max(0, turns.size() - MOST_TURNS), turns.size()));
  }

  /** Newest first, for as far back as nothing is missing. Commits are read as it is consumed. */
  public Stream<Entry> newestFirst() {
    // In this order, the commit of each turn is listed.
    List<Entry> turns = Lists.reverse(turns());
    // Before a replacement, the table may have been of the other type.
    String since = Objects.toString(table.info().since(), "");
    HoodieTimeline writes =
        new TableClient(table)
            .reloadWrites()
            .filter(write -> write.requestedTime().compareTo(since) >= 0);
    Stream<Entry> committed =
        writes
            .getReverseOrderedInstants()
            .flatMap(
                write ->
                    Stream.concat(
                        after(write.requestedTime(), turns), Stream.of(entry(writes, write))));
    Stream<Entry> all = writes.empty() ? after("", turns) : committed;
    long known = turns.size() < MOST_TURNS ? 0 : turns.get(MOST_TURNS - 1).checkpoint;
    return all.takeWhile(entry -> entry.checkpoint >= known);
  }

  private static Stream<Entry> after(String instant, List<Entry> turns) {
    return turns.stream().filter(turn -> turn.instant.equals(instant));
  }

  private Entry entry(HoodieTimeline writes, HoodieInstant write) {
    HoodieCommitMetadata metadata = Timeline.metadata(writes, write);
    String positions = metadata.getMetadata(POSITIONS);
    String reason = metadata.getMetadata(REASON);
    Cut cut =
        positions != null
            ? new Cut(null, List.of(Json.parse(positions, Position[].class)))
            : Cut.doubtful(
                reason == null ? Doubt.UNKNOWN : Json.parse(Json.print(reason), Doubt.class));
    return new Entry(
        Timeline.commit(table.info(), write, metadata).checkpoint(), write.requestedTime(), cut);
  }

  private List<Entry> turns() {
    return List.of(Json.read(file(), Entry[].class).orElse(new Entry[0]));
  }

  private Location file() {
    return TableInfo.folder(table.path()).resolve("turns.json");
  }
}
