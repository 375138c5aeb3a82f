package io.hudijoin.join.flink;

import io.hudijoin.expression.Calculation;
import io.hudijoin.join.Claim;
import io.hudijoin.join.FanOuts;
import io.hudijoin.join.symmetric.SymmetricJoin;
import io.hudijoin.join.ttl.Mirror;
import io.hudijoin.operator.HoldBack;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Node.Calc;
import io.hudijoin.plan.Node.Pair;
import io.hudijoin.plan.Node.Star;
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
