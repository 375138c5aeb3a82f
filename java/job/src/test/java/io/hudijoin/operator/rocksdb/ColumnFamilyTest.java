package io.hudijoin.operator.rocksdb;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudijoin.codec.CodecType;
import io.hudijoin.codec.CountCodec;
import io.hudijoin.operator.TaskHost;
import io.hudijoin.operator.cache.CachedValues;
import io.hudijoin.operator.cache.HeapShare;
import io.hudijoin.operator.cache.WrittenKeys;
import io.hudijoin.operator.rules.Key;
import io.hudijoin.operator.rules.KeyedMap;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** On the RocksDB of a Flink task, for each of some seeds. */
@Tag("slow")
class ColumnFamilyTest {
  private static final int SEEDS = 12;
  private static final int ITEMS = 1_000;

  private interface Check extends Serializable {
    void run(Task task, long seed) throws Exception;
  }

  @Test
  void aScanGivesEachItemThatStaysWithItsLatestValue() throws Exception {
    run(128, ColumnFamilyTest::scanWhileChanging);
  }

  /** Past 128 key groups, an address starts with two bytes. */
  @ParameterizedTest
  @ValueSource(ints = {128, 1024})
  void flinkAndWeReadWhatTheOtherWrote(int keyGroups) throws Exception {
    run(keyGroups, ColumnFamilyTest::writeInTurns);
  }

  private static void scanWhileChanging(Task task, long seed) {
    KeyedMap<Long> map = task.map;
    Random random = new Random(seed);
    Key key = key(seed);
    NavigableMap<Key, Long> model = new TreeMap<>();
    BiConsumer<Key, Long> put =
        (item, value) -> {
          map.put(key, item, value);
          model.compute(item, (same, old) -> value);
        };
    LongStream.range(0, ITEMS).forEach(item -> put.accept(key(item), 0L));

    KeyedMap.Cursor<Long> cursor = map.items(key);
    for (var next = model.firstEntry(); next != null; next = model.higherEntry(next.getKey())) {
      assertThat(cursor.next()).isEqualTo(next);
      Key ahead = model.ceilingKey(key(random.nextInt(ITEMS)));
      switch (ahead == null ? 0 : random.nextInt(4)) {
        case 0 -> put.accept(next.getKey(), null);
        case 1 -> put.accept(ahead, null);
        case 2 -> put.accept(ahead, random.nextLong());
        default -> map.get(key(-1), ahead);
      }
    }
    assertThat(cursor.next()).isNull();
  }

  private static void writeInTurns(Task task, long seed) throws Exception {
    Random random = new Random(seed);
    List<Key> keys = Stream.generate(() -> bytes(random, seed)).limit(40).distinct().toList();
    Map<Key, Key> values = new HashMap<>();
    Map<Key, Map<Key, Long>> maps = new HashMap<>();
    for (boolean ours : new boolean[] {false, true, false, true}) {
      ColumnFamily family = task.family("values");
      CachedValues<Key> cached =
          new CachedValues<>(new RocksDbValues(family), new Key.Format(), false, task.share);
      for (int step = 0; step < 3000; step++) {
        Key key = keys.get(random.nextInt(keys.size()));
        Key item = keys.get(random.nextInt(keys.size()));
        Key value = random.nextInt(4) == 0 ? null : bytes(random, step);
        Long number = value == null ? null : (Long) random.nextLong();
        values.put(key, value);
        maps.computeIfAbsent(key, any -> new HashMap<>()).compute(item, (same, old) -> number);
        if (ours) {
          cached.put(key, value);
          task.map.put(key, item, number);
        } else {
          task.putByFlink(key, value, item, number);
        }
      }
      cached.flush();
      family.flush();
      for (Key key : values.keySet()) {
        assertThat(cached.get(key)).isEqualTo(values.get(key));
        assertThat(all(task.map.items(key))).isEqualTo(maps.get(key));
        task.setCurrentKey(key);
        assertThat(task.flinksValue.value()).isEqualTo(values.get(key));
        assertThat(task.flinksMap.entries())
            .extracting(item -> Map.entry(item.getKey(), item.getValue()))
            .containsExactlyInAnyOrderElementsOf(maps.get(key).entrySet());
      }
    }
  }

  private static Map<Key, Long> all(KeyedMap.Cursor<Long> items) {
    Map<Key, Long> all = new HashMap<>();
    for (var item = items.next(); item != null; item = items.next()) {
      assertThat(all.put(item.getKey(), item.getValue())).isNull();
    }
    return all;
  }

  /** Around the lengths at which a length takes another byte, or the cache gives up. */
  private static Key bytes(Random random, long first) {
    int[] lengths = {1, 1, 2, 5, 125, 126, 127, 128, 3000, 20_000};
    byte[] bytes = new byte[lengths[random.nextInt(lengths.length)]];
    random.nextBytes(bytes);
    bytes[0] = (byte) first;
    return new Key(bytes);
  }

  private static Key key(long number) {
    return new Key(ByteBuffer.allocate(Long.BYTES).putLong(number).array());
  }

  private static void run(int keyGroups, Check check) throws Exception {
    Configuration settings = new Configuration();
    settings.setString("state.backend.type", "rocksdb");
    for (String address :
        List.of("rest.bind-address", "jobmanager.bind-host", "taskmanager.bind-host")) {
      settings.setString(address, "127.0.0.1");
    }
    StreamExecutionEnvironment env = StreamExecutionEnvironment.createLocalEnvironment(1, settings);
    env.setMaxParallelism(keyGroups);

    List<Long> passed =
        env.fromSequence(1, SEEDS)
            .keyBy(ColumnFamilyTest::key, TaskHost.KEY)
            .transform("check", Types.LONG, new Task(check))
            .executeAndCollect(SEEDS);

    assertThat(passed).hasSize(SEEDS);
  }

  private static final class Task extends AbstractStreamOperator<Long>
      implements OneInputStreamOperator<Long, Long> {
    private static final long serialVersionUID = 1L;

    private final Check check;
    private transient ValueState<Key> flinksValue;
    private transient MapState<Key, Long> flinksMap;
    private transient HeapShare share;
    private transient KeyedMap<Long> map;

    Task(Check check) {
      this.check = check;
    }

    @Override
    public void processElement(StreamRecord<Long> seed) throws Exception {
      flinksValue =
          getRuntimeContext().getState(new ValueStateDescriptor<>("values", TaskHost.KEY));
      CodecType<Long> number = new CodecType<>(CountCodec.class);
      flinksMap =
          getRuntimeContext().getMapState(new MapStateDescriptor<>("items", TaskHost.KEY, number));
      share = new HeapShare(new HeapShare.Pool(seed.getValue() % 2 == 0 ? 1 << 30 : 999));
      map = new RocksDbMap<>(family("items"), new CountCodec(), new WrittenKeys(false, share));
      check.run(this, seed.getValue());
      output.collect(seed);
    }

    ColumnFamily family(String state) {
      return new ColumnFamily(getKeyedStateBackend(), state, share);
    }

    void putByFlink(Key key, Key value, Key item, Long number) throws Exception {
      setCurrentKey(key);
      flinksValue.update(value);
      if (number == null) {
        flinksMap.remove(item);
      } else {
        flinksMap.put(item, number);
      }
    }
  }
}
