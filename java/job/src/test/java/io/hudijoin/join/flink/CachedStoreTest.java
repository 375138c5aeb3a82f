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
  private static final long AMPLE = 1 << 30;

  private final Map<Key, Key> behind = new HashMap<>();
  private int reads;
  private int writes;

  @Test
  void losesNoWriteThroughCollisionsEvictionsLargeValuesAndRestores() {
    Random random = new Random(1);
    Map<Key, Key> model = new HashMap<>();
    for (long bytes : new long[] {AMPLE, AMPLE, 200_000, 0}) {
      HeapShare.Pool pool = new HeapShare.Pool(bytes);
      try (CachedStore<Key> cache = open(pool)) {
        for (int step = 1; step <= 200_000; step++) {
          Key key = key(random.nextInt(1 + random.nextInt(30_000)));
          if (random.nextBoolean()) {
            assertThat(cache.get(key)).isEqualTo(model.get(key));
          } else {
            cache.put(key, model.compute(key, (same, old) -> value(random)));
          }
          if (step % 20_000 == 0) {
            assertThat(pool.taken().get()).isLessThanOrEqualTo(bytes);
            cache.flush();
            assertThat(behind.equals(model)).isTrue();
          }
        }
      }
      assertThat(pool.taken()).hasValue(0);
    }
  }

  @Test
  void readsNeitherAFreshKeyNorOneThatItJustSawAndWritesAKeyOnce() {
    try (CachedStore<Key> cache = open(new HeapShare.Pool(AMPLE))) {
      assertThat(cache.get(key(1))).isNull();
      cache.put(key(1), key(3));
      cache.put(key(1), key(2));
      cache.flush();
      assertThat(cache.get(key(1))).isEqualTo(key(2));
      cache.flush();
    }
    assertThat(reads).isZero();
    assertThat(writes).isOne();
    try (CachedStore<Key> cache = open(new HeapShare.Pool(AMPLE))) {
      assertThat(cache.get(key(1))).isEqualTo(key(2)).isEqualTo(cache.get(key(1)));
    }
    assertThat(reads).isOne();
  }

  @Test
  void anIdleCacheMakesRoomForAnotherAtItsFlush() {
    HeapShare.Pool pool = new HeapShare.Pool(200_000);
    try (CachedStore<Key> first = open(pool);
        CachedStore<Key> second = open(pool)) {
      for (int number = 0; number < 20_000; number++) {
        (number < 10_000 ? first : second).put(key(number), key(number));
      }
      assertThat(pool.taken()).hasValueGreaterThan(pool.bytes());
      first.flush();
      assertThat(pool.taken()).hasValueBetween(pool.bytes() / 2, pool.bytes());
    }
  }

  static Key key(int number) {
    return new Key(Integer.toString(number).getBytes(StandardCharsets.US_ASCII));
  }

  private static Key value(Random random) {
    int size = random.nextInt(50) == 0 ? 3000 : random.nextInt(4) - 1;
    byte[] value = new byte[Math.max(0, size)];
    random.nextBytes(value);
    return size < 0 ? null : new Key(value);
  }

  private CachedStore<Key> open(HeapShare.Pool pool) {
    Store<Key> store =
        new Store<>() {
          @Override
          public Key get(Key key) {
            reads++;
            return behind.get(key);
          }

          @Override
          public void put(Key key, Key value) {
            writes++;
            behind.compute(key, (same, old) -> value);
          }
        };
    return new CachedStore<>(store, new Key.Format(), behind.isEmpty(), 8, new HeapShare(pool));
  }
}
