package io.hudijoin.join.flink;

import io.hudijoin.operator.HoldBack;
import io.hudijoin.operator.RulesOperator;
import io.hudijoin.operator.rules.Rules;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Plan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.operators.StreamFilter;
import org.apache.flink.streaming.api.operators.StreamMap;
import org.apache.flink.streaming.api.operators.co.KeyedCoProcessOperator;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.streaming.api.transformations.SideOutputTransformation;
import org.apache.flink.streaming.api.transformations.TwoInputTransformation;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.function.FunctionWithException;

/** The operators with rules that {@link Joins} adds to a Flink job, and what lies between them. */
final class Topology {
  /** What the stateless operators on an edge make of a record, or null if they drop it. */
  interface Steps extends FunctionWithException<Object, Object, Exception> {}

  /** {@code from} is a uid, and {@code port} is empty for a source. */
  record Edge(String from, String port, Steps steps) {
    Edge then(Steps next) {
      return new Edge(from, port, value -> next.apply(steps.apply(value)));
    }
  }

  /** {@code key} is null where all records go to one task. */
  record Inlet(Edge edge, int side, KeySelector<?, ?> key) {}

  record Operator(String uid, Rules.Factory<?> rules, List<Inlet> inlets) {
    String join() {
      return uid.substring(0, uid.lastIndexOf(':'));
    }

    int tasks(int parallelism) {
      return inlets.get(0).key == null ? 1 : parallelism;
    }
  }

  final Map<String, Operator> operators = new LinkedHashMap<>();
  final List<Inlet> sink = new ArrayList<>();

  private final Map<Transformation<?>, String> sources = new HashMap<>();

  /** A source's uid is the name of its table. */
  Topology(Plan.Table table, Function<Map<Node, DataStream<RowData>>, Joins> joins) {
    StreamExecutionEnvironment env = new StreamExecutionEnvironment();
    Map<Node, DataStream<RowData>> scans = new HashMap<>();
    for (Node.MySqlScan scan : table.nodes(Node.MySqlScan.class)) {
      scans.put(scan, env.fromSequence(0, 0).map(any -> null, scan.schema().rowType()));
      sources.put(scans.get(scan).getTransformation(), scan.table().name());
    }
    add(sink, joins.apply(scans).rows(table.input()).getTransformation(), 0, null);
  }

  private void add(List<Inlet> to, Transformation<?> input, int side, KeySelector<?, ?> key) {
    edges(input).forEach(edge -> to.add(new Inlet(edge, side, key)));
  }

  private List<Edge> edges(Transformation<?> node) {
    if (sources.containsKey(node)) {
      return List.of(new Edge(sources.get(node), "", value -> value));
    } else if (node instanceof SideOutputTransformation<?> side) {
      String from = operator(side.getInputs().get(0));
      return List.of(new Edge(from, side.getOutputTag().getId(), value -> value));
    }
    Stream<Edge> edges = node.getInputs().stream().flatMap(input -> edges(input).stream());
    return node instanceof OneInputTransformation<?, ?> one
        ? edges.map(edge -> edge.then(steps(one.getOperator()))).toList()
        : edges.toList();
  }

  @SuppressWarnings("unchecked")
  private static Steps steps(Object operator) {
    if (operator instanceof HoldBack hold) {
      return value -> hold.step().apply((RowData) value);
    } else if (operator instanceof StreamFilter<?> filter) {
      return value ->
          ((StreamFilter<Object>) filter).getUserFunction().filter(value) ? value : null;
    }
    return ((StreamMap<Object, Object>) operator).getUserFunction()::map;
  }

  private String operator(Transformation<?> node) {
    String uid = node.getUid();
    if (!operators.containsKey(uid)) {
      List<Inlet> inlets = new ArrayList<>();
      Rules.Factory<?> rules;
      if (node instanceof TwoInputTransformation<?, ?, ?> two) {
        add(inlets, two.getInput1(), 0, two.getStateKeySelector1());
        add(inlets, two.getInput2(), 1, two.getStateKeySelector2());
        Object function =
            ((KeyedCoProcessOperator<?, ?, ?, ?>) two.getOperator()).getUserFunction();
        rules = ((JoinFunction<?, ?>) function).host.factory;
      } else {
        OneInputTransformation<?, ?> one = (OneInputTransformation<?, ?>) node;
        add(inlets, one.getInputs().get(0), 0, one.getStateKeySelector());
        rules = ((RulesOperator<?>) one.getOperator()).getUserFunction().factory;
      }
      operators.put(uid, new Operator(uid, rules, inlets));
    }
    return uid;
  }
}
