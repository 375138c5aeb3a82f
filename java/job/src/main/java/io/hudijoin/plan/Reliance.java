package io.hudijoin.plan;

import io.hudijoin.description.JobDescription.Shards;
import io.hudijoin.error.Refusal;
import io.hudijoin.hudi.TableInfo;
import io.hudijoin.row.Schema;
import io.hudijoin.row.collation.Collation;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * What rests on the unique indexes of a source, also through tables of the job. When an index goes,
 * a look-up stops the job. A written table stops saying that those columns are unique, which the
 * jobs that read it see before any row that repeats a value.
 */
public record Reliance(List<LookUp> lookUps, List<Heir> heirs) implements Serializable {
  /** A Hudi table's join counts on no two rows of the source agreeing in these columns. */
  public record LookUp(String table, List<String> columns) implements Serializable {}

  /** The table at {@code path} is unique on {@code own} while the source is on {@code columns}. */
  public record Heir(String path, List<String> own, List<String> columns) implements Serializable {}

  public static Reliance on(Node.Scan scan, Plan plan) {
    Reliance found = new Reliance(new ArrayList<>(), new ArrayList<>());
    for (Plan.Table table : plan.tables()) {
      for (Node.Star star : table.nodes(Node.Star.class)) {
        for (Node.Arm arm : star.arms()) {
          List<String> telling =
              arm.to().stream()
                  .filter(term -> tellsApart(term, arm.input()))
                  .map(Term::column)
                  .toList();
          indexed(traced(arm.input(), telling, scan, plan), scan)
              .ifPresent(columns -> found.lookUps.add(new LookUp(table.name(), columns)));
        }
      }
      for (List<String> own : table.input().schema().uniques()) {
        indexed(traced(table.input(), own, scan, plan), scan)
            .ifPresent(columns -> found.heirs.add(new Heir(table.write().path(), own, columns)));
      }
    }
    return found;
  }

  /** Takes in what another job's table says of itself now. */
  public void follow(TableInfo source) {
    Schema schema = source.schema();
    Predicate<List<String>> lost =
        columns -> schema.uniques().stream().noneMatch(columns::containsAll);
    List<LookUp> broken = lookUps.stream().filter(each -> lost.test(each.columns)).toList();
    if (!broken.isEmpty()) {
      throw new Refusal(
          "Table %s of the job %s has lost the unique index on %s that a look-up rests on."
              .formatted(
                  source.name(), source.ownerName(), String.join(", ", broken.get(0).columns)),
          "add the index in MySQL, submit that job again, and then this one. Or, to join all rows"
              + " that match, "
              + Refusal.rebuild(broken.stream().map(LookUp::table).distinct().toList()));
    }
    tell(heirs, heir -> lost.test(heir.columns));
  }

  /** Stores with each table whether it is still unique, or is so again. */
  public static synchronized void tell(List<Heir> heirs, Predicate<Heir> lost) {
    for (String path : heirs.stream().map(Heir::path).distinct().toList()) {
      TableInfo table = TableInfo.find(path).orElseThrow();
      Schema schema = table.schema();
      List<List<String>> uniques = new ArrayList<>(schema.uniques());
      for (Heir heir : heirs.stream().filter(each -> each.path.equals(path)).toList()) {
        if (lost.test(heir)) {
          uniques.removeIf(heir.own::equals);
        } else if (!uniques.contains(heir.own)) {
          uniques.add(heir.own);
        }
      }
      if (!uniques.equals(schema.uniques())) {
        table.with(new Schema(schema.columns(), schema.key(), uniques)).save(path);
      }
    }
  }

  /** The columns as the source has them, if it takes an index to make them unique. */
  private static Optional<List<String>> indexed(List<String> columns, Node.Scan scan) {
    if (columns.containsAll(scan.schema().key())
        || scan.schema().uniques().stream().noneMatch(columns::containsAll)) {
      return Optional.empty();
    }
    Shards shards = scan instanceof Node.MySqlScan mysql ? mysql.table().shards() : null;
    return Optional.of(
        columns.stream().filter(each -> shards == null || !each.equals(shards.column())).toList());
  }

  /** Under a looser collation than its own, two values of a unique column can be equal. */
  private static boolean tellsApart(Term term, Node input) {
    return term.collation() == null
        || term.collation().equals(input.schema().column(term.column()).collation())
        || Collation.named(term.collation()).orElseThrow() == Collation.EXACT;
  }

  /** What these columns are in the scan, if a node has a row for each of the scan's at most. */
  private static List<String> traced(Node node, List<String> columns, Node.Scan scan, Plan plan) {
    if (node instanceof Node.Calc calc) {
      List<String> picked =
          columns.stream().map(calc.schema().names()::indexOf).map(calc.picked()::get).toList();
      List<String> own =
          calc.input().schema().names().stream()
              .filter(name -> picked.contains(calc.prefix() + name))
              .toList();
      return traced(calc.input(), own, scan, plan);
    } else if (node instanceof Node.Star star) {
      List<String> own = columns.stream().filter(star.driver().schema().names()::contains).toList();
      return traced(star.driver(), own, scan, plan);
    } else if (node instanceof Node.HudiScan read && read.writer() != null) {
      return plan.tables().stream()
          .filter(table -> table.name().equals(read.writer()))
          .flatMap(table -> traced(table.input(), columns, scan, plan).stream())
          .toList();
    }
    return node.equals(scan) ? columns : List.of();
  }
}
