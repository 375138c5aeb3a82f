package io.hudijoin.join.flink;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudijoin.join.Key;
import io.hudijoin.join.Store;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class CachedStoreTest {
  private final Map<Key, Key> behind = new HashMap<>();
  private int reads;

  @Test
  void givesWhatTheStoreHoldsThroughCollisionsLargeValuesAndARestore() {
    Random random = new Random(1);
    for (boolean empty : new boolean[] {true, false}) {
      try (CachedStore<Key> cache = open(empty)) {
        for (int step = 0; step < 300_000; step++) {
          Key key = key(random.nextInt(50_000));
          assertThat(cache.get(key)).isEqualTo(behind.get(key));
          int size = random.nextInt(50) == 0 ? 3000 : random.nextInt(4) - 1;
          if (random.nextBoolean()) {
            byte[] value = new byte[Math.max(0, size)];
            random.nextBytes(value);
            cache.put(key, size < 0 ? null : new Key(value));
          }
        }
      }
    }
  }

  @Test
  void readsNeitherAFreshKeyNorOneThatItJustSaw() {
    try (CachedStore<Key> cache = open(true)) {
      assertThat(cache.get(key(1))).isNull();
      cache.put(key(1), key(2));
      assertThat(cache.get(key(1))).isEqualTo(key(2));
    }
    assertThat(reads).isZero();
    try (CachedStore<Key> cache = open(false)) {
      assertThat(cache.get(key(1))).isEqualTo(key(2)).isEqualTo(cache.get(key(1)));
    }
    assertThat(reads).isOne();
  }

  private static Key key(int number) {
    return new Key(Integer.toString(number).getBytes(StandardCharsets.US_ASCII));
  }

  private CachedStore<Key> open(boolean empty) {
    Store<Key> store =
        new Store<>() {
          @Override
          public Key get(Key key) {
            reads++;
            return behind.get(key);
          }

          @Override
          public void put(Key key, Key value) {
            behind.put(key, value);
          }
        };
    return new CachedStore<>(store, new Key.Format(), empty);
  }
}
