package io.hudijoin.operator.cache;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.hudijoin.operator.rules.Key;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class CachedValuesTest {
  private static final long AMPLE = 1 << 30;

  private final Map<Key, byte[]> behind = new HashMap<>();
  private int reads;
  private int writes;

  @Tag("slow")
  @Test
  void losesNoWriteThroughCollisionsEvictionsLargeValuesAndRestores() {
    Random random = new Random(1);
    Map<Key, Key> model = new HashMap<>();
    for (long bytes : new long[] {AMPLE, AMPLE, 200_000, 0}) {
      HeapShare.Pool pool = new HeapShare.Pool(bytes);
      try (HeapShare share = new HeapShare(pool)) {
        CachedValues<Key> cache = open(share);
        for (int step = 1; step <= 200_000; step++) {
          Key key = key(random.nextInt(1 + random.nextInt(30_000)));
          if (random.nextBoolean()) {
            assertThat(cache.get(key)).isEqualTo(model.get(key));
          } else {
            cache.put(key, model.compute(key, (same, old) -> value(random)));
          }
          if (step % 500 == 0) {
            cache.fetch(
                random.ints(300, 0, 30_000).mapToObj(CachedValuesTest::key).collect(toSet()));
          }
          if (step % 20_000 == 0) {
            assertThat(pool.taken().get()).isLessThanOrEqualTo(bytes);
            cache.flush();
            CachedValues<Key> restored = open(new HeapShare(new HeapShare.Pool(0)));
            assertThat(behind.size()).isEqualTo(model.size());
            model.forEach((each, value) -> assertThat(restored.get(each)).isEqualTo(value));
          }
        }
      }
      assertThat(pool.taken()).hasValue(0);
    }
  }

  @Test
  void readsNeitherAFreshKeyNorOneThatItJustSawAndWritesAKeyOnce() {
    try (HeapShare share = new HeapShare(new HeapShare.Pool(AMPLE))) {
      CachedValues<Key> cache = open(share);
      assertThat(cache.get(key(1))).isNull();
      cache.put(key(1), key(3));
      cache.put(key(1), key(2));
      cache.flush();
      assertThat(cache.get(key(1))).isEqualTo(key(2));
      cache.flush();
    }
    assertThat(reads).isZero();
    assertThat(writes).isOne();
    try (HeapShare share = new HeapShare(new HeapShare.Pool(AMPLE))) {
      CachedValues<Key> cache = open(share);
      assertThat(cache.get(key(1))).isEqualTo(key(2)).isEqualTo(cache.get(key(1)));
    }
    assertThat(reads).isOne();
  }

  @Test
  void anIdleCacheMakesRoomForAnotherAtItsFlush() {
    HeapShare.Pool pool = new HeapShare.Pool(200_000);
    try (HeapShare one = new HeapShare(pool);
        HeapShare other = new HeapShare(pool)) {
      CachedValues<Key> first = open(one);
      CachedValues<Key> second = open(other);
      for (int number = 0; number < 20_000; number++) {
        (number < 10_000 ? first : second).put(key(number), key(number));
      }
      assertThat(pool.taken()).hasValueGreaterThan(pool.bytes());
      first.flush();
      assertThat(pool.taken()).hasValueBetween(pool.bytes() / 2, pool.bytes());
    }
  }

  @Test
  void valuesThatKeepChangingTheirLengthTakeNoMoreHeap() {
    HeapShare.Pool pool = new HeapShare.Pool(AMPLE);
    try (HeapShare share = new HeapShare(pool)) {
      CachedValues<Key> cache = open(share);
      long atFirst = pool.taken().get();
      cache.put(key(-1), key(7));
      for (int step = 0; step < 100_000; step++) {
        cache.put(key(step % 100), new Key(new byte[step % 301]));
      }
      assertThat(pool.taken()).hasValueLessThan(atFirst + 100_000);
      assertThat(cache.get(key(-1))).isEqualTo(key(7));
      assertThat(cache.get(key(99))).isEqualTo(new Key(new byte[99_999 % 301]));
    }
    assertThat(reads + writes).isZero();
  }

  @Test
  void keepsAKeyThatIsReadAllTheTimeWhileOthersComeAndGo() {
    try (HeapShare share = new HeapShare(new HeapShare.Pool(400_000))) {
      CachedValues<Key> cache = open(share);
      cache.put(key(-1), key(7));
      for (int number = 0; number < 50_000; number++) {
        cache.put(key(number), new Key(new byte[200]));
        assertThat(cache.get(key(-1))).isEqualTo(key(7));
      }
    }
    assertThat(reads).isZero();
  }

  @Test
  void aFetchWastesOneReadOnValuesThatAreTooLargeToKeep() {
    try (HeapShare share = new HeapShare(new HeapShare.Pool(AMPLE))) {
      CachedValues<Key> cache = open(share);
      Set<Key> keys = IntStream.range(0, 100).mapToObj(CachedValuesTest::key).collect(toSet());
      keys.forEach(key -> cache.put(key, new Key(new byte[3000])));
      cache.fetch(keys);
    }
    assertThat(reads).isOne();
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

  private CachedValues<Key> open(HeapShare share) {
    Store store =
        new Store() {
          @Override
          public byte[] get(Key key) {
            reads++;
            return behind.get(key);
          }

          @Override
          public void getAll(Collection<Key> keys, BiPredicate<Key, byte[]> found) {
            for (Key key : keys) {
              if (!found.test(key, get(key))) {
                return;
              }
            }
          }

          @Override
          public void put(Key key, byte[] value) {
            writes++;
            behind.compute(key, (same, old) -> value);
          }
        };
    return new CachedValues<>(store, new Key.Format(), behind.isEmpty(), share);
  }
}
