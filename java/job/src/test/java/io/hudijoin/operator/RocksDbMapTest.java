package io.hudijoin.operator;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudijoin.operator.cache.CachedMap;
import io.hudijoin.operator.cache.HeapShare;
import io.hudijoin.operator.rules.Key;
import io.hudijoin.operator.rules.KeyedMap;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.LongStream;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** On RocksDB, whose iterators read 128 items at a time: bare, and behind a cache. */
@Tag("slow")
class RocksDbMapTest {
  private static final int ITEMS = 1_000;

  @Test
  void aScanGivesEachItemThatStaysWithItsLatestValue() throws Exception {
    Configuration settings = new Configuration();
    settings.setString("state.backend.type", "rocksdb");
    for (String address :
        List.of("rest.bind-address", "jobmanager.bind-host", "taskmanager.bind-host")) {
      settings.setString(address, "127.0.0.1");
    }
    StreamExecutionEnvironment env = StreamExecutionEnvironment.createLocalEnvironment(1, settings);

    List<String> faults =
        env.fromSequence(1, 30)
            .keyBy(RocksDbMapTest::key, TaskHost.KEY)
            .transform("scan", Types.STRING, new Scanner())
            .executeAndCollect(100);

    assertThat(faults).hasSize(30).containsOnly("");
  }

  private static Key key(long number) {
    return new Key(ByteBuffer.allocate(Long.BYTES).putLong(number).array());
  }

  /** For each seed, changes a map under a scan and tells what the scan got wrong. */
  private static final class Scanner extends AbstractStreamOperator<String>
      implements OneInputStreamOperator<Long, String> {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(StreamRecord<Long> seed) {
      MapState<Key, Long> state =
          getRuntimeContext()
              .getMapState(new MapStateDescriptor<>("items", TaskHost.KEY, Types.LONG));
      KeyedMap<Long> plain = new RocksDbMap<>(new KeyedAccess(this), state);
      HeapShare share = new HeapShare(new HeapShare.Pool(seed.getValue() % 2 == 0 ? 1 << 30 : 999));
      KeyedMap<Long> map =
          seed.getValue() % 3 == 0 ? plain : new CachedMap<>(plain, true, 8, share);
      output.collect(new StreamRecord<>(scan(map, seed.getValue())));
    }

    private static String scan(KeyedMap<Long> map, long seed) {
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
      for (Map.Entry<Key, Long> next = model.firstEntry();
          next != null;
          next = model.higherEntry(next.getKey())) {
        Map.Entry<Key, Long> given = cursor.next();
        if (!next.equals(given)) {
          return given + " came in place of " + next;
        }
        Key ahead = model.ceilingKey(key(random.nextInt(ITEMS)));
        switch (ahead == null ? 0 : random.nextInt(4)) {
          case 0 -> put.accept(next.getKey(), null);
          case 1 -> put.accept(ahead, null);
          case 2 -> put.accept(ahead, random.nextLong());
          default -> map.get(key(-1), ahead);
        }
      }
      return cursor.next() == null ? "" : "an item came after the last";
    }
  }
}
