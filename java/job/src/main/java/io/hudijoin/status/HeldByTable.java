package io.hudijoin.status;

import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Plan;
import io.hudijoin.progress.HeldRow;
import io.hudijoin.progress.HeldRows;
import io.hudijoin.progress.ProgressStore;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The rows that a job holds back, by the written tables that lack their changes. */
public record HeldByTable(List<HeldRows.Entry> entries) {
  public static HeldByTable read(ProgressStore store) {
    return new HeldByTable(HeldRows.posted(store));
  }

  /** The parts whose held rows have the table's key. A join's have those of its several inputs. */
  public static Set<String> ofOwnKey(Plan.Table table) {
    return table.nodes(Node.Joined.class).isEmpty() ? parts(table) : Set.of();
  }

  private static Set<String> parts(Plan.Table table) {
    Set<String> parts = new HashSet<>(List.of(ProgressStore.table(table.name())));
    table.nodes(Node.Scan.class).forEach(scan -> parts.add(scan.id()));
    return parts;
  }

  public List<HeldRow> of(Plan.Table table) {
    Set<String> parts = parts(table);
    return entries.stream()
        .filter(entry -> parts.contains(entry.part()))
        .map(HeldRows.Entry::row)
        .toList();
  }

  /** Names the first row that a table lacks, if there is one. */
  public Optional<Refusal> refusal(Plan.Table table) {
    List<HeldRow> rows = of(table);
    String count = rows.size() == 1 ? "1 row" : "%,d rows".formatted(rows.size());
    return rows.stream()
        .findFirst()
        .map(
            row ->
                Cause.BAD_ROW
                    .refusal(
                        "Table %s holds back the last change of %s. %s"
                            .formatted(table.name(), count, row.cause()),
                        row.fix())
                    .about(table.name()));
  }
}
