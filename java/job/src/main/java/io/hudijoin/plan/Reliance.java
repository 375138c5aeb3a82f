package io.hudijoin.plan;

import io.hudijoin.description.JobDescription.Shards;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.hudi.TableInfo;
import io.hudijoin.row.Schema;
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
          List<String> telling = Term.telling(arm.to(), arm.input().schema());
          indexed(arm.input().accept(new Trace(telling, scan, plan)), scan)
              .ifPresent(columns -> found.lookUps.add(new LookUp(table.name(), columns)));
        }
      }
      for (List<String> own : table.input().schema().uniques()) {
        indexed(table.input().accept(new Trace(own, scan, plan)), scan)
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
    List<String> tables = broken.stream().map(LookUp::table).distinct().toList();
    if (!broken.isEmpty()) {
      throw Cause.DEFINITION_CHANGED
          .refusal(
              "Table %s of the job %s has lost the unique index on %s that a look-up rests on."
                  .formatted(
                      source.name(), source.ownerName(), String.join(", ", broken.get(0).columns)),
              "add the index again. Or, to join all rows that match, " + Refusal.refill(tables))
          .about(tables);
    }
    tell(heirs, heir -> lost.test(heir.columns));
  }

  /** Stores with each table whether it is still unique, or is so again. */
  public static synchronized void tell(List<Heir> heirs, Predicate<Heir> lost) {
    for (String path : heirs.stream().map(Heir::path).distinct().toList()) {
      TableInfo table = TableInfo.planned(path);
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

  /**
   * What some columns of a node are in the scan, if it has a row for each of the scan's at most.
   */
  private record Trace(List<String> columns, Node.Scan target, Plan plan)
      implements Node.Visitor<List<String>> {
    @Override
    public List<String> scan(Node.Scan scan) {
      if (scan instanceof Node.HudiScan hudi && plan.writer(hudi).isPresent()) {
        return plan.writer(hudi).orElseThrow().input().accept(this);
      }
      return scan.equals(target) ? columns : List.of();
    }

    @Override
    public List<String> calc(Node.Calc calc) {
      return calc.input().accept(new Trace(calc.origins(columns), target, plan));
    }

    @Override
    public List<String> star(Node.Star star) {
      List<String> own = columns.stream().filter(star.driver().schema().names()::contains).toList();
      return star.driver().accept(new Trace(own, target, plan));
    }

    @Override
    public List<String> pair(Node.Pair pair) {
      return List.of();
    }

    @Override
    public List<String> grouping(Grouping grouping) {
      return List.of();
    }

    @Override
    public List<String> union(UnionAll union) {
      return List.of();
    }
  }
}
