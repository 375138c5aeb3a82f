package io.hudijoin.join.flink;

import io.hudijoin.codec.CodecType;
import io.hudijoin.join.Claim;
import io.hudijoin.join.JoinKeyTracker;
import io.hudijoin.operator.OneInputRules;
import io.hudijoin.operator.TaskHost;
import io.hudijoin.operator.TwoInputRules;
import io.hudijoin.operator.rules.Count;
import io.hudijoin.operator.rules.Key;
import io.hudijoin.operator.rules.Port;
import io.hudijoin.operator.rules.Rules;
import io.hudijoin.progress.CounterUpdate;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.progress.Reporter;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.table.data.RowData;

/** Adds the operators of one join to a job, each with a uid made of the join's id and its role. */
public final class Wiring {
  public static final CodecType<Key> KEY = new CodecType<>(Key.Format.class);

  private final String id;
  private final List<DataStream<CounterUpdate>> tallies = new ArrayList<>();

  /** The outputs of an operator. */
  public record Outputs(SingleOutputStreamOperator<CounterUpdate> operator) {
    public <T> DataStream<T> of(Port<T> port) {
      return operator.getSideOutput(TaskHost.tag(port));
    }
  }

  public Wiring(String id) {
    this.id = id;
  }

  public <T> DataStream<T> messages(
      String role, DataStream<RowData> rows, MapFunction<RowData, T> intake, Port<T> type) {
    return named(role, rows.map(intake, new CodecType<>(type.format())));
  }

  /** {@code moves} says that a row can change its join key, or be deleted without showing it. */
  public DataStream<Claim> claims(
      String role, DataStream<RowData> rows, MapFunction<RowData, Claim> intake, boolean moves) {
    DataStream<Claim> claims = messages(role + "-intake", rows, intake, Port.CLAIMS);
    return moves
        ? keyed(role + "-mover", claims, Claim::owner, JoinKeyTracker::new).of(Port.CLAIMS)
        : claims;
  }

  public <A> Outputs keyed(
      String role,
      DataStream<A> input,
      KeySelector<A, Key> key,
      Rules.Factory<Rules.One<A>> rules) {
    return counted(
        role,
        input
            .keyBy(key, KEY)
            .transform(role, CounterUpdate.TYPE, new OneInputRules<>(rules, List.of())));
  }

  public <A, B> Outputs keyed(
      String role,
      DataStream<A> first,
      KeySelector<A, Key> firstKey,
      DataStream<B> second,
      KeySelector<B, Key> secondKey,
      Rules.Factory<Rules.Two<A, B>> rules) {
    return counted(
        role,
        first
            .connect(second)
            .keyBy(firstKey, secondKey, KEY)
            .transform(role, CounterUpdate.TYPE, new TwoInputRules<>(rules)));
  }

  /** One task, which gets the barriers of a stream and none of its records. */
  public <A> Outputs beside(String role, DataStream<A> stream, OneInputRules<A> rules) {
    DataStream<A> barriers = named(role + "-barriers", stream.filter(any -> false));
    return counted(
        role, barriers.global().transform(role, CounterUpdate.TYPE, rules).forceNonParallel());
  }

  /** Ends the join: lays its rows out, and has its counts posted. */
  public DataStream<RowData> finish(Outputs last, JoinedRowBuilder layout, ProgressStore board) {
    Reporter.reportJoin(
        union(tallies), board, id, Stream.of(Count.values()).map(Count::label).toList());
    return named("layout", last.of(Port.WIDE).map(layout::row, layout.schema().rowType()));
  }

  @SuppressWarnings("unchecked")
  public static <T> DataStream<T> union(List<DataStream<T>> streams) {
    return streams.stream().reduce((all, next) -> all.union(next)).orElseThrow();
  }

  private Outputs counted(String role, SingleOutputStreamOperator<CounterUpdate> operator) {
    tallies.add(operator);
    return new Outputs(named(role, operator));
  }

  private <T> SingleOutputStreamOperator<T> named(
      String role, SingleOutputStreamOperator<T> operator) {
    return operator.uid(id + ":" + role).name(id + " " + role);
  }
}
