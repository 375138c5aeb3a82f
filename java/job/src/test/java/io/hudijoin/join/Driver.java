package io.hudijoin.join;

import io.hudijoin.codec.Codec;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;

/**
 * Runs the rules of one star as a Flink job would, on one thread and with a manual clock. Each pair
 * of tasks has a channel that keeps its order, and a seeded choice says which channel moves next.
 * All state and all messages pass through their codecs.
 */
final class Driver {
  private final Shape shape;
  private final Random random;
  private final int slots;
  private final Map<String, Deque<Runnable>> channels = new TreeMap<>();

  /** What a checkpoint holds, and the wide table as of its commit. */
  private static final class Saved {
    private final Map<String, Map<Key, byte[]>> stores = new HashMap<>();
    private final Map<List<Object>, Map<Key, Long>> subscribers = new HashMap<>();
    private final Set<Map.Entry<Key, Long>> timers = new LinkedHashSet<>();
    private final Map<Counts.Of, Long> counts = new EnumMap<>(Counts.Of.class);
    private final Map<String, String> wide = new TreeMap<>();
    private long lastTicket;

    Saved copy() {
      Saved copy = new Saved();
      stores.forEach((name, store) -> copy.stores.put(name, new HashMap<>(store)));
      subscribers.forEach((target, all) -> copy.subscribers.put(target, new TreeMap<>(all)));
      copy.timers.addAll(timers);
      copy.counts.putAll(counts);
      copy.wide.putAll(wide);
      copy.lastTicket = lastTicket;
      return copy;
    }
  }

  private Saved state = new Saved();
  private Saved checkpoint = new Saved();
  private List<Router> routers;
  private List<List<Link>> links;
  private List<Assembler> assemblers;
  private int tasks;
  private long now = 1;
  private long loadedAt;
  private int writes;

  Driver(Shape shape, long seed, int tasks) {
    this.shape = shape;
    this.random = new Random(seed);
    this.slots = shape.slots().size();
    restore(tasks);
  }

  static Key key(String text) {
    return text == null ? null : new Key(bytes(text));
  }

  private static byte[] bytes(String text) {
    return text == null ? null : text.getBytes(StandardCharsets.UTF_8);
  }

  private static String text(byte[] bytes) {
    return bytes == null ? "-" : new String(bytes, StandardCharsets.UTF_8);
  }

  /** The row is stored as "id=value". A slot's foreign key is null if it is NULL or shared. */
  void upsert(String id, String value, String... foreignKeys) {
    Key key = key(id);
    byte[] row = bytes(id + "=" + value);
    Key[] targets = Arrays.stream(foreignKeys).map(Driver::key).toArray(Key[]::new);
    if (shape.needsRouter()) {
      send("in " + id, () -> routers.get(task(key)).upsert(key, row, targets, now));
    } else {
      toAssembler("in " + id, new Driving(Driving.Action.UPSERT, key, row, new long[slots]));
    }
  }

  void delete(String id) {
    Key key = key(id);
    if (shape.needsRouter()) {
      send("in " + id, () -> routers.get(task(key)).delete(key, bytes(id + "=")));
    } else {
      toAssembler("in " + id, Driving.delete(key, bytes(id + "=")));
    }
  }

  /**
   * A looked-up row, or its delete if the value is null. Trailing spaces do not count in a join.
   */
  void lookedUp(int slot, String id, String value) {
    String channel = "in " + slot + " " + id;
    if (shape.slots().get(slot).shared()) {
      toAssembler(channel, new Reply(key(id), slot, Driving.NO_TICKET, bytes(value)));
    } else {
      Claim claim =
          through(new Claim.Format(), new Claim(key(id.stripTrailing()), key(id), bytes(value)));
      send(channel, () -> links.get(slot).get(task(claim.target())).accept(claim));
    }
  }

  /** Delivers up to so many messages, with an early flush here and there. */
  void deliver(int most) {
    for (int i = 0; i < most && !channels.isEmpty(); i++) {
      deliverOne(pick(List.copyOf(channels.keySet())));
      if (random.nextInt(6) == 0) {
        pick(assemblers).flush();
      }
      if (random.nextInt(10) == 0) {
        pick(pick(links)).flush();
      }
    }
  }

  /** Moves the clock and fires the timers that are due. */
  void advance(long millis) {
    now += millis;
    for (Map.Entry<Key, Long> timer : List.copyOf(state.timers)) {
      if (timer.getValue() <= now) {
        state.timers.remove(timer);
        routers.get(task(timer.getKey())).wake(timer.getKey(), now, loadedAt);
      }
    }
  }

  void loadedAt(long time) {
    loadedAt = time;
  }

  /** An aligned barrier: each stage has all of its input before it flushes. */
  void checkpoint() {
    while (channels.keySet().stream().anyMatch(name -> !name.endsWith("assembler"))) {
      deliver(1);
    }
    links.forEach(each -> each.forEach(Link::flush));
    deliver(Integer.MAX_VALUE);
    assemblers.forEach(Assembler::barrier);
    barrierAtRouters();
    checkpoint = state.copy();
  }

  void barrierAtRouters() {
    routers.forEach(router -> state.lastTicket = Math.max(state.lastTicket, router.barrier()));
  }

  /** Loses all since the last checkpoint, and starts again with so many tasks. */
  void restore(int taskCount) {
    tasks = taskCount;
    state = checkpoint.copy();
    channels.clear();
    routers = new ArrayList<>();
    assemblers = new ArrayList<>();
    links = new ArrayList<>();
    Counts counts = (what, delta) -> state.counts.merge(what, delta, Long::sum);
    for (int slot = 0; slot < slots; slot++) {
      links.add(new ArrayList<>());
    }
    for (int task = 0; task < tasks; task++) {
      routers.add(
          new Router(
              shape,
              store("routes", new Route.Format()),
              routerOutput(task),
              counts,
              state.lastTicket));
      assemblers.add(
          new Assembler(shape, store("assemblies", new Assembly.Format()), wideTable(), counts));
      for (int slot = 0; slot < slots; slot++) {
        String from = "link " + slot + " " + task;
        links
            .get(slot)
            .add(
                new Link(
                    slot,
                    store("targets " + slot, new Target.Format()),
                    subscribers(slot),
                    reply -> toAssembler(from, reply),
                    counts));
      }
    }
  }

  /** By id: the driving row's value, then each partner, with a hyphen for none. */
  Map<String, String> wide() {
    return state.wide;
  }

  long count(Counts.Of what) {
    return state.counts.getOrDefault(what, 0L);
  }

  /** Upserts and deletes of wide rows since the last call. */
  int takeWrites() {
    int taken = writes;
    writes = 0;
    return taken;
  }

  boolean isInState(String id) {
    return !shape.needsRouter() || state.stores.get("routes").containsKey(key(id));
  }

  int stateEntries() {
    return state.stores.values().stream().mapToInt(Map::size).sum()
        + state.subscribers.values().stream().mapToInt(Map::size).sum();
  }

  private Router.Output routerOutput(int task) {
    return new Router.Output() {
      @Override
      public void toLink(int slot, Subscription sent) {
        Subscription change = through(new Subscription.Format(), sent);
        int to = task(change.target());
        send(
            "router " + task + " to link " + slot + " " + to,
            () -> links.get(slot).get(to).accept(change));
      }

      @Override
      public void toAssembler(Driving change) {
        Driver.this.toAssembler("router " + task, change);
      }

      @Override
      public void wakeAt(Key key, long time) {
        state.timers.add(Map.entry(key, time));
      }
    };
  }

  private Assembler.Output wideTable() {
    return new Assembler.Output() {
      @Override
      public void upsert(byte[] row, byte[][] partners) {
        String[] idAndValue = text(row).split("=");
        StringJoiner columns = new StringJoiner(" ").add(idAndValue[1]);
        Arrays.stream(partners).map(Driver::text).forEach(columns::add);
        state.wide.put(idAndValue[0], columns.toString());
        writes++;
      }

      @Override
      public void delete(byte[] row) {
        state.wide.remove(text(row).split("=")[0]);
        writes++;
      }
    };
  }

  private Link.Subscribers subscribers(int slot) {
    return new Link.Subscribers() {
      @Override
      public void add(Key target, Key subscriber, long ticket) {
        all(target).put(subscriber, ticket);
      }

      @Override
      public void remove(Key target, Key subscriber) {
        all(target).remove(subscriber);
      }

      @Override
      public Iterable<Map.Entry<Key, Long>> of(Key target) {
        return all(target).entrySet();
      }

      private Map<Key, Long> all(Key target) {
        return state.subscribers.computeIfAbsent(List.of(slot, target), key -> new TreeMap<>());
      }
    };
  }

  private <V> Store<V> store(String name, Codec<V> codec) {
    Map<Key, byte[]> values = state.stores.computeIfAbsent(name, key -> new HashMap<>());
    return new Store<>() {
      @Override
      public V get(Key key) {
        return values.containsKey(key) ? decode(codec, values.get(key)) : null;
      }

      @Override
      public void put(Key key, V value) {
        values.compute(key, (same, old) -> value == null ? null : encode(codec, value));
      }
    };
  }

  private void toAssembler(String from, Driving sent) {
    Driving change = through(new Driving.Format(), sent);
    int to = task(change.key());
    send(from + " to " + to + " assembler", () -> assemblers.get(to).accept(change));
  }

  private void toAssembler(String from, Reply sent) {
    Reply reply = through(new Reply.Format(), sent);
    int to = task(reply.key());
    send(from + " to " + to + " assembler", () -> assemblers.get(to).accept(reply));
  }

  private void send(String channel, Runnable delivery) {
    channels.computeIfAbsent(channel, name -> new ArrayDeque<>()).add(delivery);
  }

  private void deliverOne(String channel) {
    Runnable delivery = channels.get(channel).remove();
    if (channels.get(channel).isEmpty()) {
      channels.remove(channel);
    }
    delivery.run();
  }

  private int task(Key key) {
    return Math.floorMod(key.hashCode(), tasks);
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static <T> T through(Codec<T> codec, T value) {
    return decode(codec, encode(codec, value));
  }

  private static <T> byte[] encode(Codec<T> codec, T value) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      codec.write(value, new DataOutputStream(bytes));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  private static <T> T decode(Codec<T> codec, byte[] bytes) {
    try {
      return codec.read(new DataInputStream(new ByteArrayInputStream(bytes)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
