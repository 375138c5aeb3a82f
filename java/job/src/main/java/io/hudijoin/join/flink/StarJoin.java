package io.hudijoin.join.flink;

import io.hudijoin.join.Claim;
import io.hudijoin.join.Driving;
import io.hudijoin.join.Reply;
import io.hudijoin.join.Shape;
import io.hudijoin.join.Subscription;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Node.Arm;
import io.hudijoin.plan.Node.Star;
import io.hudijoin.progress.Board;
import io.hudijoin.progress.CatchUp;
import io.hudijoin.progress.Reporter;
import io.hudijoin.progress.Tally;
import io.hudijoin.row.Column;
import io.hudijoin.row.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.table.data.RowData;

/**
 * Wires the operators of one star.
 *
 * <pre>
 * driving rows -> router ------------------> assembler -> wide rows
 *                   | subscriptions           ^    ^
 * looked-up rows -> link ------ replies ------+    |
 * rows that share the key -------------------------+
 * </pre>
 */
public final class StarJoin {
  private final Star star;
  private final Shape shape;
  private final List<DataStream<Tally>> tallies = new ArrayList<>();

  private StarJoin(Star star) {
    this.star = star;
    shape =
        new Shape(
            star.arms().stream().map(arm -> new Shape.Slot(arm.required(), arm.shared())).toList(),
            star.ttlMillis());
  }

  /**
   * Returns the wide rows.
   *
   * @param firstLoad tells when the TTL's clock may start
   */
  public static DataStream<RowData> join(
      Star star, Function<Node, DataStream<RowData>> inputs, Board board, CatchUp firstLoad) {
    StarJoin join = new StarJoin(star);
    DataStream<RowData> wide =
        join.assemble(join.route(inputs.apply(star.driver()), firstLoad), inputs);
    Reporter.report(union(join.tallies), board, star.id());
    return wide;
  }

  private SingleOutputStreamOperator<Driving> route(DataStream<RowData> rows, CatchUp firstLoad) {
    Schema schema = star.driver().schema();
    Intake intake = new Intake(schema, schema.key(), List.of());
    int slots = star.arms().size();
    if (!shape.needsRouter()) {
      return named(rows.map(row -> intake.unrouted(row, slots), JoinTypes.DRIVING), "driving");
    }
    List<List<String>> foreignKeys = star.arms().stream().map(Arm::from).toList();
    return counted(
        rows.keyBy(intake::identity, JoinTypes.KEY)
            .transform(
                "router",
                JoinTypes.DRIVING,
                new RouterOperator(shape, schema, foreignKeys, firstLoad)),
        "router");
  }

  private DataStream<RowData> assemble(
      SingleOutputStreamOperator<Driving> routed, Function<Node, DataStream<RowData>> inputs) {
    List<DataStream<Reply>> replies = new ArrayList<>();
    List<List<Column>> taken = new ArrayList<>();
    for (Arm arm : star.arms()) {
      int slot = replies.size();
      Intake intake = new Intake(arm.input().schema(), arm.to(), arm.taken());
      DataStream<RowData> rows = inputs.apply(arm.input());
      taken.add(intake.takenColumns());
      replies.add(
          arm.shared()
              ? named(
                  rows.map(row -> intake.partner(row, slot), JoinTypes.REPLY), "partners-" + slot)
              : link(
                  routed, named(rows.map(intake::claim, JoinTypes.CLAIM), "claims-" + slot), slot));
    }
    AssemblerFunction assembler =
        new AssemblerFunction(
            shape, star.driver().schema().columns(), taken, star.schema().columns());
    return counted(
        routed
            .connect(union(replies))
            .keyBy(Driving::key, Reply::key, JoinTypes.KEY)
            .transform("assembler", star.schema().rowType(), assembler.operator()),
        "assembler");
  }

  private DataStream<Reply> link(
      SingleOutputStreamOperator<Driving> routed, DataStream<Claim> claims, int slot) {
    return counted(
        routed
            .getSideOutput(JoinTypes.toLink(slot))
            .connect(claims)
            .keyBy(Subscription::target, Claim::target, JoinTypes.KEY)
            .transform("link", JoinTypes.REPLY, new LinkFunction(slot).operator()),
        "link-" + slot);
  }

  private <T> SingleOutputStreamOperator<T> counted(
      SingleOutputStreamOperator<T> operator, String role) {
    tallies.add(operator.getSideOutput(Tally.TAG));
    return named(operator, role);
  }

  private <T> SingleOutputStreamOperator<T> named(
      SingleOutputStreamOperator<T> operator, String role) {
    return operator.uid(star.id() + ":" + role).name(star.id() + " " + role);
  }

  @SuppressWarnings("unchecked")
  private static <T> DataStream<T> union(List<DataStream<T>> streams) {
    return streams.stream().reduce((all, next) -> all.union(next)).orElseThrow();
  }
}
