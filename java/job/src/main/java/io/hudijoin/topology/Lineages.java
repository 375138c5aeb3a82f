package io.hudijoin.topology;

import io.hudijoin.cut.Doubt;
import io.hudijoin.cut.Lineage;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Plan;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.sink.hudi.Refill;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;

/** Reads a table's {@link Lineage} off the plan. */
final class Lineages {
  private Lineages() {}

  static Lineage of(Plan.Table table, Plan plan) {
    SortedSet<String> sources = new TreeSet<>();
    SortedSet<String> parts = new TreeSet<>();
    SortedSet<Doubt> standing = new TreeSet<>();
    for (Plan.Table each : plan.withInputs(table)) {
      parts.add(ProgressStore.table(each.name()));
      parts.add(Refill.id(each.name()));
      each.nodes(Node.Joined.class).forEach(join -> parts.add(join.id()));
      for (Node.Scan scan : each.nodes(Node.Scan.class)) {
        parts.add(scan.id());
        parts.add(scan.source());
        Optional.ofNullable(doubt(scan)).ifPresent(standing::add);
        if (scan.isFromBinlog()) {
          sources.add(scan.source());
        }
      }
    }
    return new Lineage(sources, parts, standing.isEmpty() ? null : standing.first());
  }

  /** A topic of plain records has no transactions to keep whole. */
  private static Doubt doubt(Node.Scan scan) {
    if (scan instanceof Node.Paused) {
      return Doubt.PAUSED;
    }
    boolean outside =
        scan instanceof Node.HudiScan hudi && hudi.writer() == null
            || scan instanceof Node.KafkaScan kafka && kafka.topic().format().endsWith("-json");
    return outside ? Doubt.OUTSIDE_SOURCE : null;
  }
}
