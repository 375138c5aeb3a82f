package io.hudijoin.join.flink;

import io.hudijoin.aggregate.Aggregator;
import io.hudijoin.join.foreignkey.Assembler;
import io.hudijoin.operator.rules.Count;
import io.hudijoin.operator.rules.Key;
import io.hudijoin.operator.rules.Rules;
import io.hudijoin.progress.CounterUpdate;
import io.hudijoin.row.Rows;
import io.hudijoin.row.Schema;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.function.CheckedSupplier;

/**
 * One attempt at running a topology: its tasks, and the channels between them. Each channel keeps
 * its order and barriers are aligned, as in Flink. All else happens in a random order.
 */
final class Network {
  /** A checkpoint, which is also its own barrier. */
  static final class Checkpoint {
    final long id;
    final Map<String, Integer> positions;
    final Map<String, MemoryHost.Saved> state = new HashMap<>();
    final Map<String, Map<String, Long>> counts = new TreeMap<>();
    final Map<String, Long> pendingSince = new HashMap<>();
    Map<List<Object>, List<Object>> table = Map.of();
    private int passed;

    Checkpoint(long id, Map<String, Integer> positions) {
      this.id = id;
      this.positions = Map.copyOf(positions);
    }

    long count(Count what) {
      return counts.values().stream().mapToLong(each -> each.getOrDefault(what.label(), 0L)).sum();
    }

    private MemoryHost.Saved state(String uid) {
      return state.computeIfAbsent(uid, any -> new MemoryHost.Saved());
    }
  }

  private record Channel(int from, Topology.Inlet inlet, Task to, Queue<Object> queue) {}

  /** Has no operator if it is the sink. */
  private static final class Task {
    private final List<Channel> inputs = new ArrayList<>();
    private Topology.Operator operator;
    private MemoryHost host;
    private Rules rules;
    private int index;
    private int tasks = 1;
    private long unheard;
  }

  final int parallelism;
  int writes;

  private final Random random;
  private final Schema schema;
  private final List<Task> tasks = new ArrayList<>();
  private final Map<String, List<Channel>> outputs = new HashMap<>();
  private final Map<String, Map<String, Long>> counts = new HashMap<>();
  private final Map<List<Object>, List<Object>> table;
  private final List<Channel> channels = new ArrayList<>();

  Network(Topology topology, Schema schema, Checkpoint from, Random random, LongSupplier clock) {
    this.random = random;
    this.schema = schema;
    parallelism = 1 + random.nextInt(3);
    table = new HashMap<>(from.table);
    from.counts.forEach((join, sums) -> counts.put(join, new HashMap<>(sums)));
    for (Topology.Operator operator : topology.operators.values()) {
      for (int index = 0; index < operator.tasks(parallelism); index++) {
        Task task = connect(topology, operator.inlets());
        task.operator = operator;
        task.index = index;
        task.tasks = operator.tasks(parallelism);
        MemoryHost.Outside outside =
            new MemoryHost.Outside(
                random, clock, (port, message) -> send(operator.uid(), task.index, port, message));
        task.host = new MemoryHost(outside, index, task.tasks, from.state(operator.uid()), from.id);
        task.rules = operator.rules().create(task.host);
      }
    }
    connect(topology, topology.sink);
  }

  @SuppressWarnings("unchecked")
  void send(String uid, int from, String port, Object message) {
    for (Channel channel : outputs.getOrDefault(uid, List.of())) {
      Topology.Edge edge = channel.inlet.edge();
      if (channel.from == from && edge.port().equals(port)) {
        Object value = CheckedSupplier.unchecked(() -> edge.steps().apply(message)).get();
        KeySelector<Object, Key> key = (KeySelector<Object, Key>) channel.inlet.key();
        if (value != null
            && (key == null
                || channel.to.host.owns(
                    CheckedSupplier.unchecked(() -> key.getKey(value)).get()))) {
          channel.queue.add(value);
        }
      }
    }
  }

  void start(Checkpoint checkpoint) {
    for (String source : checkpoint.positions.keySet()) {
      outputs.getOrDefault(source, List.of()).forEach(channel -> channel.queue.add(checkpoint));
    }
  }

  boolean hasPassed(Checkpoint checkpoint) {
    return checkpoint.passed == tasks.size();
  }

  /** Some tasks hear of it late, and some never. */
  void completed(Checkpoint checkpoint) {
    tasks.stream().filter(any -> random.nextInt(8) > 0).forEach(t -> t.unheard = checkpoint.id);
  }

  /** Empties the front of one channel. */
  void deliver() {
    List<Channel> ready = channels.stream().filter(Network::isReady).toList();
    if (!ready.isEmpty()) {
      Channel channel = ready.get(random.nextInt(ready.size()));
      for (int left = 1 + random.nextInt(3); left > 0 && isReady(channel); left--) {
        if (channel.queue.element() instanceof Checkpoint checkpoint) {
          pass(channel.to, checkpoint);
        } else {
          accept(channel.to, channel.inlet.side(), channel.queue.remove());
        }
      }
    }
  }

  /** Lets one task do something that no message asks for. */
  void stir() {
    Task task = tasks.get(random.nextInt(tasks.size()));
    if (task.rules == null) {
      return;
    }
    switch (random.nextInt(3)) {
      case 0 -> task.host.fireTimer();
      case 1 -> {
        if (task.rules instanceof Assembler assembler) {
          assembler.flush();
        } else if (task.rules instanceof Aggregator aggregator) {
          aggregator.flush();
        }
        task.rules.work();
      }
      default -> {
        if (task.unheard > 0) {
          task.rules.completed(task.unheard);
          task.unheard = 0;
        }
      }
    }
  }

  void close() {
    tasks.stream().filter(task -> task.rules != null).forEach(task -> task.rules.close());
  }

  private static boolean isReady(Channel channel) {
    return !channel.queue.isEmpty()
        && (!(channel.queue.peek() instanceof Checkpoint)
            || channel.to.inputs.stream()
                .allMatch(each -> each.queue.peek() instanceof Checkpoint));
  }

  private Task connect(Topology topology, List<Topology.Inlet> inlets) {
    Task task = new Task();
    for (Topology.Inlet inlet : inlets) {
      Topology.Operator sender = topology.operators.get(inlet.edge().from());
      for (int from = 0;
          from < (sender == null ? parallelism : sender.tasks(parallelism));
          from++) {
        Channel channel = new Channel(from, inlet, task, new ArrayDeque<>());
        task.inputs.add(channel);
        channels.add(channel);
        outputs.computeIfAbsent(inlet.edge().from(), any -> new ArrayList<>()).add(channel);
      }
    }
    tasks.add(task);
    return task;
  }

  @SuppressWarnings("unchecked")
  private void accept(Task task, int side, Object message) {
    if (task.rules == null) {
      write((RowData) message);
    } else if (task.rules instanceof Rules.One<?> one) {
      ((Rules.One<Object>) one).accept(message);
    } else if (side == 0) {
      ((Rules.Two<Object, Object>) task.rules).first(message);
    } else {
      ((Rules.Two<Object, Object>) task.rules).second(message);
    }
  }

  private void write(RowData row) {
    Rows rows = new Rows(schema.columns());
    List<Object> values = Arrays.asList(rows.get(row, schema.positions(schema.names())));
    for (int i = 0; i < values.size(); i++) {
      if (values.get(i) instanceof ArrayData array) {
        values.set(i, Arrays.asList(Rows.elements(array, schema.columns().get(i).element())));
      }
    }
    List<Object> key = Arrays.asList(rows.get(row, schema.positions(schema.key())));
    table.compute(key, (same, old) -> Rows.isDelete(row) ? null : values);
    writes++;
  }

  private void pass(Task task, Checkpoint checkpoint) {
    task.inputs.forEach(channel -> channel.queue.remove());
    if (task.rules == null) {
      checkpoint.table = Map.copyOf(table);
    } else {
      String uid = task.operator.uid();
      String join = task.operator.join();
      task.rules.barrier(checkpoint.id);
      CounterUpdate tally = task.host.pass(checkpoint.id, checkpoint.state(uid));
      Map<String, Long> sums = counts.computeIfAbsent(join, any -> new HashMap<>());
      tally.counts().forEach((name, delta) -> sums.merge(name, delta, Long::sum));
      checkpoint.counts.put(join, Map.copyOf(sums));
      checkpoint.pendingSince.merge(join, tally.position(), Math::min);
      outputs.getOrDefault(uid, List.of()).stream()
          .filter(channel -> channel.from == task.index)
          .forEach(channel -> channel.queue.add(checkpoint));
    }
    checkpoint.passed++;
  }
}
