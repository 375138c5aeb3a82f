package io.hudijoin.status;

import io.hudijoin.operator.rules.Count;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Node.MySqlScan;
import io.hudijoin.plan.Plan;
import io.hudijoin.progress.ProgressEntry;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.source.kafka.KafkaCapture;
import java.util.List;

/**
 * A job's progress, by the names that its author uses.
 *
 * @param state starting, running, restarting, stopped or failed
 */
public record Report(String state, List<Source> sources, List<Topic> topics, List<Table> tables) {
  /** A topic. Its name has a suffix if an earlier source reads it too. */
  record Topic(String name, long records, long rejected, long skipped, long late) {
    static Topic of(Node.KafkaScan scan, ProgressStore board) {
      ProgressEntry note = board.read(scan.source());
      return new Topic(
          scan.source().substring(scan.source().indexOf(':') + 1),
          note.count(KafkaCapture.RECORDS),
          note.count(KafkaCapture.REJECTED),
          note.count(KafkaCapture.SKIPPED),
          note.count(KafkaCapture.LATE));
    }
  }

  /** A MySQL table, once for each source that reads it. */
  record Source(String name, boolean inSnapshot, long snapshotRows, long estimatedRows) {}

  /** A written table, with the counts of its joins. */
  public record Table(
      String name,
      long commits,
      long waiting,
      long retired,
      long stale,
      long repaired,
      long rewriting,
      long contested,
      long stateBytes) {}

  public static Report of(String state, Plan plan, ProgressStore board, StateSizes sizes) {
    List<Source> sources =
        plan.nodes(MySqlScan.class).stream()
            .map(
                scan -> {
                  ProgressEntry note = board.read(ProgressStore.live(scan.source()));
                  return new Source(
                      scan.name(),
                      note.position() == ProgressEntry.IN_SNAPSHOT,
                      note.counts().getOrDefault(scan.name(), 0L),
                      plan.job().rowsOf(plan.servers().get(scan.source()).id(), scan.name()));
                })
            .toList();
    List<Table> tables =
        plan.tables().stream()
            .map(
                table -> {
                  List<ProgressEntry> joins =
                      table.nodes(Node.Joined.class).stream()
                          .map(join -> board.read(join.id()))
                          .toList();
                  long commits =
                      Math.max(0, board.read(ProgressStore.table(table.name())).position());
                  return new Table(
                      table.name(),
                      commits,
                      sum(joins, Count.WAITING),
                      sum(joins, Count.RETIRED),
                      sum(joins, Count.STALE),
                      sum(joins, Count.REPAIRED),
                      sum(joins, Count.REWRITING),
                      sum(joins, Count.CONTESTED),
                      sizes.bytes(table));
                })
            .toList();
    List<Topic> topics =
        plan.nodes(Node.KafkaScan.class).stream().map(scan -> Topic.of(scan, board)).toList();
    return new Report(state, sources, topics, tables);
  }

  private static long sum(List<ProgressEntry> notes, Count count) {
    return notes.stream().mapToLong(note -> note.count(count.label())).sum();
  }
}
