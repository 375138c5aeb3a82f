package io.hudijoin.aggregate;

import io.hudijoin.aggregate.Page.Entry;
import io.hudijoin.operator.rules.Key;
import io.hudijoin.operator.rules.KeyedMap;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.function.Predicate;

/**
 * The cells of one group that have an order, as a B+ tree. So a change, and the search for the
 * first cell, each read O(log n) pages. RocksDB's own order would not do: to find its first key it
 * steps over every one that was deleted lately.
 *
 * <p>The root is stored with the group, so a small group has no other page. Pages are not merged,
 * but one that is empty goes. All that is read stays on the heap until {@link #save}.
 */
final class SortedCells {
  /** A group with such a root still fits the cache of values. */
  private static final int PAGE_BYTES = 1536;

  private static final int BYTES_PER_ENTRY = 4;
  private static final int HEAP_PER_ENTRY = 48;
  private static final int SLOT_BYTES = 2;

  private final KeyedMap<Page> stored;
  private final Key group;
  private final LongConsumer onRead;
  private final Map<Long, Page> open = new HashMap<>(0);
  private final Set<Long> changed = new HashSet<>(0);
  private Page root;
  private long lastPage;

  /** {@code onRead} hears how many bytes of heap each page takes that is read. */
  SortedCells(KeyedMap<Page> stored, Key group, Page root, long lastPage, LongConsumer onRead) {
    this.stored = stored;
    this.group = group;
    this.onRead = onRead;
    this.root = opened(root);
    this.lastPage = lastPage;
  }

  /** Adds a cell of some aggregate, or with -1 takes it out. */
  void add(int slot, Cell cell, int times) {
    byte[] key = key(slot, cell.rank(), cell.value());
    add(root, new Entry(key, key.length - cell.value().length, times));
    if (isFull(root)) {
      Entry right = split(root);
      Entry left = new Entry(new byte[0], 0, number(root));
      root = new Page(false, new ArrayList<>(List.of(left, right)));
    }
    while (!root.leaf() && root.entries().size() == 1) {
      long only = root.entries().get(0).number();
      root = page(only);
      drop(only);
    }
  }

  /** Gives an aggregate's entries whose ranks start so, in order, until told to stop. */
  void scan(int slot, byte[] start, Predicate<Entry> wantsMore) {
    scan(root, key(slot, start, new byte[0]), wantsMore);
  }

  /** Stores the pages that have changed, and gives the root. */
  Page save() {
    changed.forEach(number -> stored.put(group, name(number), open.get(number)));
    return root;
  }

  long lastPage() {
    return lastPage;
  }

  /** Returns whether the page itself has changed. */
  private boolean add(Page page, Entry change) {
    List<Entry> entries = page.entries();
    int at = find(page, change.key());
    if (page.leaf()) {
      long times = change.number() + (at < 0 ? 0 : entries.remove(at).number());
      if (times < 0) {
        throw new IllegalStateException("The group " + group + " lacks a cell that is taken back");
      } else if (times > 0) {
        entries.add(at < 0 ? ~at : at, new Entry(change.key(), change.valueStart(), times));
      }
      return true;
    }
    int index = child(at);
    long number = entries.get(index).number();
    Page child = page(number);
    if (!add(child, change)) {
      return false;
    }
    changed.add(number);
    if (child.entries().isEmpty()) {
      drop(number);
      entries.remove(index);
    } else if (isFull(child)) {
      entries.add(index + 1, split(child));
    } else {
      return false;
    }
    return true;
  }

  /** Returns whether a later page may have more that is wanted. */
  private boolean scan(Page page, byte[] prefix, Predicate<Entry> wantsMore) {
    int at = find(page, prefix);
    int first = page.leaf() ? Math.max(at, ~at) : child(at);
    for (Entry entry : page.entries().subList(first, page.entries().size())) {
      boolean goesOn =
          page.leaf()
              ? startsWith(entry.key(), prefix) && wantsMore.test(entry)
              : scan(page(entry.number()), prefix, wantsMore);
      if (!goesOn) {
        return false;
      }
    }
    return true;
  }

  /** Moves the upper half to a new page, and gives the entry for that. */
  private Entry split(Page page) {
    List<Entry> upper = page.entries().subList(page.entries().size() / 2, page.entries().size());
    Page right = new Page(page.leaf(), new ArrayList<>(upper));
    upper.clear();
    byte[] least = right.entries().get(0).key();
    if (page.leaf()) {
      // A key can hold a whole row, and its start is enough to tell the two pages apart.
      byte[] below = page.entries().get(page.entries().size() - 1).key();
      least = Arrays.copyOf(least, Arrays.mismatch(below, least) + 1);
    }
    return new Entry(least, 0, number(right));
  }

  private static boolean isFull(Page page) {
    return page.entries().size() >= (page.leaf() ? 2 : 4)
        && bytes(page, BYTES_PER_ENTRY) > PAGE_BYTES;
  }

  private static long bytes(Page page, int perEntry) {
    long bytes = 0;
    for (Entry entry : page.entries()) {
      bytes += perEntry + entry.key().length;
    }
    return bytes;
  }

  /** As {@link Collections#binarySearch}. The first child takes all keys below the second's. */
  private static int find(Page page, byte[] key) {
    int low = page.leaf() ? 0 : 1;
    for (int high = page.entries().size() - 1; low <= high; ) {
      int middle = (low + high) >>> 1;
      int order = Arrays.compareUnsigned(page.entries().get(middle).key(), key);
      if (order == 0) {
        return middle;
      } else if (order < 0) {
        low = middle + 1;
      } else {
        high = middle - 1;
      }
    }
    return ~low;
  }

  private static int child(int found) {
    return found < 0 ? ~found - 1 : found;
  }

  private Page page(long number) {
    return open.computeIfAbsent(number, any -> opened(stored.get(group, name(number))));
  }

  private Page opened(Page page) {
    onRead.accept(bytes(page, HEAP_PER_ENTRY));
    return new Page(page.leaf(), new ArrayList<>(page.entries()));
  }

  private long number(Page added) {
    open.put(++lastPage, added);
    changed.add(lastPage);
    return lastPage;
  }

  private void drop(long number) {
    open.remove(number);
    changed.add(number);
  }

  private static Key name(long number) {
    return new Key(BigInteger.valueOf(number).toByteArray());
  }

  private static byte[] key(int slot, byte[] rank, byte[] value) {
    return ByteBuffer.allocate(SLOT_BYTES + rank.length + value.length)
        .putShort((short) slot)
        .put(rank)
        .put(value)
        .array();
  }

  private static boolean startsWith(byte[] key, byte[] prefix) {
    return key.length >= prefix.length
        && Arrays.equals(key, 0, prefix.length, prefix, 0, prefix.length);
  }
}
