package io.hudijoin.aggregate;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudijoin.operator.rules.Key;
import io.hudijoin.operator.rules.KeyedMap;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SortedCellsTest {
  private static final Key GROUP = new Key(new byte[] {1});

  private final Map<Key, Page> pages = new HashMap<>();
  private int reads;
  private Page root = Page.EMPTY;
  private long lastPage;

  private final KeyedMap<Page> stored =
      new KeyedMap<>() {
        @Override
        public Page get(Key key, Key item) {
          reads++;
          return pages.get(item);
        }

        @Override
        public void put(Key key, Key item, Page page) {
          pages.compute(item, (same, old) -> page);
        }

        @Override
        public Cursor<Page> items(Key key) {
          throw new AssertionError("A scan steps over all that was deleted");
        }
      };

  /** Large values make a deep tree of few cells. */
  @ParameterizedTest
  @ValueSource(ints = {0, 200, 3000})
  void itGivesWhatASortedListDoesAndLeavesNoPageBehind(int valueBytes) {
    Random random = new Random(valueBytes);
    List<Integer> expected = new ArrayList<>();
    for (int round = 0; round < 60 || !expected.isEmpty(); round++) {
      SortedCells cells = open();
      for (int step = 0; step < 100; step++) {
        if (round < 60 && random.nextInt(4) > 0) {
          int number = random.nextInt(3000);
          expected.add(number);
          cells.add(number % 3, cell(number, valueBytes), 1);
        } else if (!expected.isEmpty()) {
          int number = expected.remove(random.nextBoolean() ? 0 : random.nextInt(expected.size()));
          cells.add(number % 3, cell(number, valueBytes), -1);
        }
      }
      save(cells);
      expected.sort(null);
      int slot = round % 3;
      List<Integer> found = new ArrayList<>();
      open()
          .scan(
              slot,
              new byte[0],
              entry -> found.addAll(Collections.nCopies((int) entry.number(), number(entry))));
      assertThat(found).isEqualTo(expected.stream().filter(it -> it % 3 == slot).toList());
    }
    assertThat(pages).isEmpty();
    assertThat(root.entries()).isEmpty();
  }

  @Test
  void losingTheFirstOfManyReadsAFewPagesEachTime() {
    SortedCells all = open();
    IntStream.range(0, 200_000).forEach(number -> all.add(0, cell(number, 16), 1));
    save(all);

    for (int first = 0; first < 5000; first++) {
      reads = 0;
      SortedCells cells = open();
      cells.add(0, cell(first, 16), -1);
      List<Integer> found = new ArrayList<>();
      cells.scan(0, new byte[0], entry -> !found.add(number(entry)));
      save(cells);
      assertThat(found).containsExactly(first + 1);
      assertThat(reads).isLessThanOrEqualTo(6);
    }
  }

  private SortedCells open() {
    return new SortedCells(stored, GROUP, root, lastPage, bytes -> {});
  }

  private void save(SortedCells cells) {
    root = cells.save();
    lastPage = cells.lastPage();
  }

  /** Its rank has as many bytes in common with the others' as its value has. */
  private static Cell cell(int number, int valueBytes) {
    byte[] rank = ByteBuffer.allocate(valueBytes + 4).putInt(valueBytes, number).array();
    return new Cell(rank, ByteBuffer.allocate(4 + valueBytes).putInt(number).array());
  }

  private static int number(Page.Entry entry) {
    return ByteBuffer.wrap(entry.value()).getInt();
  }
}
