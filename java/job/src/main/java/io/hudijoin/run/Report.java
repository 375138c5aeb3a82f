package io.hudijoin.run;

import io.hudijoin.plan.Node.MySqlScan;
import io.hudijoin.plan.Node.Star;
import io.hudijoin.plan.Plan;
import io.hudijoin.progress.Board;
import io.hudijoin.progress.Note;
import java.util.List;

/**
 * A job's progress, by the names that its author uses.
 *
 * @param state starting, running, restarting, stopped or failed
 */
record Report(String state, List<Source> sources, List<Table> tables) {
  /** A MySQL table. */
  record Source(String server, String name, boolean inSnapshot, long snapshotRows) {}

  /** A written table, with the counts of its joins. */
  record Table(String name, long commits, long waiting, long retired, long stale) {}

  static Report of(String state, Plan plan, Board board) {
    List<Source> sources =
        plan.nodes(MySqlScan.class).stream()
            .map(
                scan -> {
                  Note note = board.read(Board.live(scan.source()));
                  return new Source(
                      scan.source(),
                      scan.name(),
                      note.position() == Note.IN_SNAPSHOT,
                      note.counts().getOrDefault(scan.name(), 0L));
                })
            .toList();
    List<Table> tables =
        plan.tables().stream()
            .map(
                table -> {
                  List<Note> joins =
                      table.nodes(Star.class).stream().map(star -> board.read(star.id())).toList();
                  long commits = Math.max(0, board.read(Board.table(table.name())).position());
                  return new Table(
                      table.name(),
                      commits,
                      sum(joins, "waiting"),
                      sum(joins, "retired"),
                      sum(joins, "stale"));
                })
            .toList();
    return new Report(state, sources, tables);
  }

  private static long sum(List<Note> notes, String count) {
    return notes.stream().mapToLong(note -> note.counts().getOrDefault(count, 0L)).sum();
  }
}
