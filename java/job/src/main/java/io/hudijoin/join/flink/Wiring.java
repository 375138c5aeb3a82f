package io.hudijoin.join.flink;

import io.hudijoin.codec.CodecType;
import io.hudijoin.join.Claim;
import io.hudijoin.join.JoinKeyTracker;
import io.hudijoin.join.Ports;
import io.hudijoin.operator.RulesOperator;
import io.hudijoin.operator.TaskHost;
import io.hudijoin.operator.rules.Count;
import io.hudijoin.operator.rules.Key;
import io.hudijoin.operator.rules.Port;
import io.hudijoin.operator.rules.Rules;
import io.hudijoin.progress.CounterUpdate;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.progress.Reporter;
import io.hudijoin.row.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.ConnectedStreams;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.table.data.RowData;

/** Adds the operators of one join to a job, each with a uid made of the join's id and its role. */
final class Wiring {
  private final String id;
  private final List<DataStream<CounterUpdate>> tallies = new ArrayList<>();

  /** The outputs of an operator. */
  record Outputs(SingleOutputStreamOperator<CounterUpdate> operator) {
    <T> DataStream<T> of(Port<T> port) {
      return operator.getSideOutput(TaskHost.tag(port));
    }
  }

  Wiring(String id) {
    this.id = id;
  }

  <T> DataStream<T> messages(
      String role, DataStream<RowData> rows, MapFunction<RowData, T> intake, Port<T> type) {
    return named(role, rows.map(intake, new CodecType<>(type.format())));
  }

  /** {@code moves} says that a row can change its join key, or be deleted without showing it. */
  DataStream<Claim> claims(
      String role, DataStream<RowData> rows, MapFunction<RowData, Claim> intake, boolean moves) {
    DataStream<Claim> claims = messages(role + "-intake", rows, intake, Ports.CLAIMS);
    return moves
        ? keyed(role + "-mover", claims, Claim::owner, JoinKeyTracker::new).of(Ports.CLAIMS)
        : claims;
  }

  <A> Outputs keyed(
      String role,
      DataStream<A> input,
      KeySelector<A, Key> key,
      Rules.Factory<Rules.One<A>> rules) {
    DataStream<A> keyed = input.keyBy(key, TaskHost.KEY);
    return counted(role, keyed.transform(role, CounterUpdate.TYPE, new RulesOperator<>(rules)));
  }

  <A, B> Outputs keyed(
      String role,
      DataStream<A> first,
      KeySelector<A, Key> firstKey,
      DataStream<B> second,
      KeySelector<B, Key> secondKey,
      Rules.Factory<Rules.Two<A, B>> rules) {
    ConnectedStreams<A, B> both = first.connect(second).keyBy(firstKey, secondKey, TaskHost.KEY);
    JoinFunction<A, B> function = new JoinFunction<>(rules);
    return counted(role, both.transform(role, CounterUpdate.TYPE, function.operator()));
  }

  /** One task, which gets the barriers of a stream and none of its records. */
  <A> Outputs beside(String role, DataStream<A> stream, Rules.Factory<Rules.One<A>> rules) {
    DataStream<A> barriers = named(role + "-barriers", stream.filter(any -> false)).global();
    var operator = barriers.transform(role, CounterUpdate.TYPE, new RulesOperator<>(rules));
    return counted(role, operator.forceNonParallel());
  }

  /** Ends the join: lays its rows out, and has its counts posted. */
  DataStream<RowData> finish(Outputs last, JoinedRowBuilder layout, ProgressStore store) {
    return finish(last.of(Ports.WIDE), layout::row, layout.schema(), store);
  }

  <T> DataStream<RowData> finish(
      DataStream<T> changes, MapFunction<T, RowData> layout, Schema schema, ProgressStore store) {
    String[] counts = Stream.of(Count.values()).map(Count::label).toArray(String[]::new);
    Reporter.report(union(tallies), store, id, counts);
    return named("layout", changes.map(layout, schema.rowType()));
  }

  @SuppressWarnings("unchecked")
  static <T> DataStream<T> union(List<DataStream<T>> streams) {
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
