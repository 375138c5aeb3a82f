package io.hudijoin.operator.cache;

import io.hudijoin.operator.rules.Key;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;

/** Keys that wait to be written. RocksDB takes them much faster in the order that it keeps. */
final class DueKeys {
  private final List<List<Key>> byKeyGroup = new ArrayList<>();

  DueKeys(int keyGroups) {
    for (int group = 0; group < keyGroups; group++) {
      byKeyGroup.add(new ArrayList<>());
    }
  }

  void add(Key key) {
    byKeyGroup.get(KeyGroupRangeAssignment.assignToKeyGroup(key, byKeyGroup.size())).add(key);
  }

  void drain(Consumer<Key> write) {
    for (List<Key> keys : byKeyGroup) {
      keys.sort(null);
      keys.forEach(write);
      keys.clear();
    }
  }
}
