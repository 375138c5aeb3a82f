package io.hudijoin.join.flink;

import io.hudijoin.error.Refusal;
import io.hudijoin.expression.Calculation;
import io.hudijoin.join.Claim;
import io.hudijoin.join.FanOuts;
import io.hudijoin.join.Ports;
import io.hudijoin.join.foreignkey.Arrival;
import io.hudijoin.join.foreignkey.Assembler;
import io.hudijoin.join.foreignkey.DrivingChange;
import io.hudijoin.join.foreignkey.LookupSide;
import io.hudijoin.join.foreignkey.Reply;
import io.hudijoin.join.foreignkey.Router;
import io.hudijoin.join.foreignkey.StarShape;
import io.hudijoin.join.foreignkey.Subscription;
import io.hudijoin.join.ttl.Repairer;
import io.hudijoin.join.ttl.Repairer.Replay;
import io.hudijoin.join.ttl.StaleLog;
import io.hudijoin.operator.rules.Key;
import io.hudijoin.operator.rules.Rules;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Node.Arm;
import io.hudijoin.plan.Node.Calc;
import io.hudijoin.plan.Node.Star;
import io.hudijoin.plan.Term;
import io.hudijoin.row.Rows;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.RowData;

/**
 * Wires the operators of one star.
 *
 * <pre>
 * driving rows -------------------> router -----------------> assembler -> wide rows
 *                     repairer ===> | subscriptions            ^    ^
 * looked-up rows -> (key tracker) -> look-up side -- replies --+    |
 * rows that share the key -----------------------------------------+
 * </pre>
 *
 * The repairer feeds the router and the look-up sides, from the mirrors.
 */
final class StarJoin {
  private final Star star;
  private final Joins around;
  private final Wiring wiring;
  private final StarShape shape;
  private final InputProjection driver;
  private final List<InputProjection> arms;
  private Wiring.Outputs repairer;

  StarJoin(Star star, Joins around) {
    this.star = star;

    this.around = around;
    wiring = new Wiring(star.id());
    String folder = URLEncoder.encode(star.id(), StandardCharsets.UTF_8);
    shape =
        new StarShape(
            star.id(),
            star.arms().stream().map(StarJoin::slot).toList(),
            star.ttlMillis(),
            star.repairs() ? new StaleLog(around.staleFolder().resolve(folder)) : null,
            around.firstLoad(),
            around.store());
    List<List<Term>> from =
        star.arms().stream().map(arm -> star.shares(arm) ? List.<Term>of() : arm.from()).toList();
    List<ZeroDateWatch> watches =
        IntStream.range(0, from.size()).mapToObj(slot -> watch(slot, true)).toList();
    driver = new InputProjection(star.driver().schema(), star.schema(), from, watches);
    arms = IntStream.range(0, star.arms().size()).mapToObj(this::intake).toList();
  }

  private static StarShape.Slot slot(Arm arm) {
    return new StarShape.Slot(arm.required(), arm.exact(), arm.ttlMillis());
  }

  private InputProjection intake(int slot) {
    Arm arm = star.arms().get(slot);
    return new InputProjection(
        arm.input().schema(), star.schema(), List.of(arm.to()), List.of(watch(slot, false)));
  }

  private ZeroDateWatch watch(int slot, boolean left) {
    return new ZeroDateWatch(around.store(), star.id(), slot, left);
  }

  DataStream<RowData> rows() {
    StarShape rules = shape;
    DataStream<RowData> rows = around.rows(star.driver());
    // Tables that all share a key need the assembler alone.
    Wiring.Outputs router = star.arms().stream().allMatch(star::shares) ? null : route(rows);
    DataStream<DrivingChange> driving =
        router == null
            ? wiring.messages("driving", rows, driver::unrouted, Ports.DRIVING)
            : router.of(Ports.DRIVING);
    List<DataStream<Reply>> replies =
        IntStream.range(0, arms.size()).mapToObj(slot -> replies(slot, router)).toList();
    Wiring.Outputs assembler =
        wiring.keyed(
            "assembler",
            driving,
            DrivingChange::key,
            Wiring.union(replies),
            Reply::key,
            host -> new Assembler(host, rules));
    List<InputProjection> parts = Stream.concat(Stream.of(driver), arms.stream()).toList();
    return wiring.finish(assembler, JoinedRowBuilder.of(star.schema(), parts), around.store());
  }

  private Wiring.Outputs route(DataStream<RowData> rows) {
    StarShape rules = shape;
    DataStream<Arrival> arrivals =
        wiring.messages("driving", rows, driver::arrival, Ports.ARRIVALS);
    if (shape.repairs()) {
      repairer = wiring.beside("repairer", arrivals, repairer());
    }
    if (shape.repairs() && shape.retires()) {
      arrivals = Wiring.union(List.of(arrivals, repairer.of(Ports.ARRIVALS)));
    }
    return wiring.keyed("router", arrivals, Arrival::key, host -> new Router(host, rules));
  }

  private DataStream<Reply> replies(int slot, Wiring.Outputs router) {
    StarShape rules = shape;
    FanOuts.Pace pace = around.pace();
    InputProjection intake = arms.get(slot);
    Arm arm = star.arms().get(slot);
    DataStream<RowData> rows = around.rows(arm.input());
    if (star.shares(arm)) {
      return wiring.messages(
          "partners-" + slot, rows, row -> intake.partner(row, slot), Ports.REPLIES);
    }
    DataStream<Claim> claims = wiring.claims("claims-" + slot, rows, intake::claim, intake.moves());
    if (shape.repairs() && arm.ttlMillis() > 0) {
      claims = Wiring.union(List.of(claims, repairer.of(Ports.refills(slot))));
    }
    return wiring
        .keyed(
            "link-" + slot,
            router.of(Ports.subscriptions(slot)),
            Subscription::target,
            claims,
            Claim::target,
            host -> new LookupSide(host, rules, slot, pace))
        .of(Ports.REPLIES);
  }

  private Rules.Factory<Rules.One<Arrival>> repairer() {
    Map<Integer, Replay<?, Claim>> partners = new HashMap<>();
    Map<Integer, List<Term>> from = new HashMap<>();
    for (int slot = 0; slot < arms.size(); slot++) {
      Arm arm = star.arms().get(slot);
      if (arm.ttlMillis() > 0) {
        partners.put(slot, replay(arm.input(), arms.get(slot)::claim, Map.of(slot, arm.to())));
      }
      from.put(slot, arm.from());
    }
    Replay<?, Arrival> driving =
        shape.retires() ? replay(star.driver(), driver::arrival, from) : null;
    Repairer.Mirrors mirrors = new Repairer.Mirrors(driving, partners);
    StaleLog log = shape.log();
    int turn = around.pace().turn();
    return host -> new Repairer(host, log, mirrors, turn);
  }

  /** The planner has made sure that the input is a table, with at most select and where. */
  private <T> Replay<RowData, T> replay(
      Node input, Replay.Steps<RowData, T> message, Map<Integer, List<Term>> terms) {
    Calc calc = (Calc) input;
    Calculation calculation = calc.calculation();
    Map<Integer, Replay.Steps<Key, RowData>> owners = new HashMap<>();
    terms.forEach((slot, on) -> KeyOwner.of(calc, on).ifPresent(owner -> owners.put(slot, owner)));
    return new Replay<>(
        around.mirrors().apply((Node.Scan) calc.input()),
        stored -> {
          RowData row;
          try {
            row = calculation.apply(stored);
          } catch (Refusal heldBackInTheStreamToo) {
            return null;
          }
          return Rows.isDelete(row) ? null : message.apply(row);
        },
        owners);
  }
}
