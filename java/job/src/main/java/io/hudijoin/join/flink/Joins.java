package io.hudijoin.join.flink;

import io.hudijoin.aggregate.Adjustment;
import io.hudijoin.aggregate.Aggregate;
import io.hudijoin.aggregate.Aggregator;
import io.hudijoin.aggregate.Contribution;
import io.hudijoin.aggregate.GroupChange;
import io.hudijoin.aggregate.Retractor;
import io.hudijoin.expression.Calculation;
import io.hudijoin.join.Claim;
import io.hudijoin.join.FanOuts;
import io.hudijoin.join.symmetric.SymmetricJoin;
import io.hudijoin.join.ttl.Mirror;
import io.hudijoin.operator.HoldBack;
import io.hudijoin.plan.Grouping;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Node.Calc;
import io.hudijoin.plan.Node.Pair;
import io.hudijoin.plan.Node.Star;
import io.hudijoin.plan.UnionAll;
import io.hudijoin.progress.CatchUp;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.storage.Location;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.RowData;

/**
 * Adds to a job all that lies between its sources and one table's sink.
 *
 * @param scans the stream of each source table
 * @param firstLoad tells when the TTL's clock may start
 * @param staleFolder holds each star's log of stale keys
 * @param mirrors gives the Hudi table from which a scan's rows can be read again
 */
public record Joins(
    String table,
    Map<Node, DataStream<RowData>> scans,
    ProgressStore store,
    CatchUp firstLoad,
    Location staleFolder,
    Function<Node.Scan, Mirror<RowData>> mirrors,
    FanOuts.Pace pace)
    implements Node.Visitor<DataStream<RowData>> {
  public DataStream<RowData> rows(Node node) {
    return node.accept(this);
  }

  @Override
  public DataStream<RowData> scan(Node.Scan scan) {
    return scans.get(scan);
  }

  @Override
  public DataStream<RowData> star(Star star) {
    return new StarJoin(star, this).rows();
  }

  /** rows -by their key-> retractor -by their group-> aggregator -> a row for each group */
  @Override
  public DataStream<RowData> grouping(Grouping grouping) {
    Wiring wiring = new Wiring(grouping.id());
    GroupProjection intake = new GroupProjection(grouping);
    List<Aggregate> aggregates = intake.aggregates();
    DataStream<Contribution> given =
        wiring.messages("intake", rows(grouping.input()), intake::contribution, Contribution.PORT);
    DataStream<Adjustment> adjustments =
        wiring.keyed("retractor", given, Contribution::owner, Retractor::new).of(Adjustment.PORT);
    Wiring.Outputs groups =
        wiring.keyed(
            "aggregator", adjustments, Adjustment::group, host -> new Aggregator(host, aggregates));
    GroupRowBuilder layout = new GroupRowBuilder(grouping);
    DataStream<RowData> rows =
        wiring.finish(groups.of(GroupChange.PORT), layout::row, layout.built, store);
    return layout.built == grouping.schema()
        ? rows
        : HoldBack.on(
            rows,
            grouping.id() + ":limits",
            new HoldBack.Owner(table, store),
            layout.built,
            layout::checked,
            grouping.schema());
  }

  @Override
  public DataStream<RowData> union(UnionAll union) {
    List<DataStream<RowData>> branches = new ArrayList<>();
    for (UnionAll.Branch branch : union.branches()) {
      String id = union.id() + ":branch-" + branches.size();
      branches.add(
          rows(branch.input())
              .map(new BranchRows(branch, union.schema())::row, union.schema().rowType())
              .name(id)
              .uid(id));
    }
    return Wiring.union(branches);
  }

  @Override
  public DataStream<RowData> calc(Calc calc) {
    DataStream<RowData> rows = rows(calc.input());
    Calculation calculation = calc.calculation();
    if (calc.steps().stream().anyMatch(step -> !step.expression().merges())) {
      HoldBack.Owner owner = new HoldBack.Owner(table, store);
      return HoldBack.on(
          rows, calc.id(), owner, calc.input().schema(), calculation::apply, calc.schema());
    }
    return calculation.changesNothing()
        ? rows
        : rows.map(calculation::apply, calc.schema().rowType()).name(calc.id()).uid(calc.id());
  }

  @Override
  public DataStream<RowData> pair(Pair pair) {
    Wiring wiring = new Wiring(pair.id());
    List<Boolean> outer = pair.sides().stream().map(Pair.Side::outer).toList();
    List<InputProjection> intakes = new ArrayList<>();
    List<DataStream<Claim>> claims = new ArrayList<>();
    for (Pair.Side each : pair.sides()) {
      int side = intakes.size();
      boolean left = side == SymmetricJoin.LEFT;
      ZeroDateWatch watch = new ZeroDateWatch(store, pair.id(), 0, left);
      InputProjection intake =
          new InputProjection(
              each.input().schema(), pair.schema(), List.of(each.on()), List.of(watch));
      intakes.add(intake);
      MapFunction<RowData, Claim> claim =
          each.outer() ? row -> intake.outerClaim(row, side) : intake::claim;
      claims.add(wiring.claims(left ? "left" : "right", rows(each.input()), claim, intake.moves()));
    }
    FanOuts.Pace pace = pace();
    Wiring.Outputs paired =
        wiring.keyed(
            "pair",
            claims.get(SymmetricJoin.LEFT),
            Claim::target,
            claims.get(SymmetricJoin.RIGHT),
            Claim::target,
            host -> new SymmetricJoin(host, outer, pace));
    return wiring.finish(paired, JoinedRowBuilder.of(pair.schema(), intakes), store);
  }
}
