package io.hudijoin.operator.cache;

import io.hudijoin.operator.rules.Key;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.function.IntConsumer;
import org.apache.flink.core.memory.DataInputDeserializer;

/**
 * A cache's keys and values, in a ring of pages, since the garbage collector pays by the object. An
 * entry is a tag, two lengths, the key and the value. It is known by its place, which is its page
 * in the ring and its start in the page. A page begins with the end of its entries.
 */
final class Entries {
  /** Of a key and its value together. */
  static final int LARGEST_BYTES = 2048;

  private static final int PAGE_BITS = 14;
  private static final int PAGE_BYTES = 1 << PAGE_BITS;
  private static final int MOST_PAGES = 1 << Integer.SIZE - PAGE_BITS;
  private static final int FIRST_START = Integer.BYTES;
  private static final int LENGTHS_AT = Integer.BYTES;
  private static final int KEY_AT = LENGTHS_AT + Integer.BYTES;
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.nativeOrder());

  private final HeapShare share;
  private byte[][] ring = new byte[1][];
  private byte[] spare;
  private int oldest;
  private int pages;
  private long liveBytes;

  Entries(HeapShare share) {
    this.share = share;
  }

  /** With the first bytes of a value, which may be none. Returns its place. */
  int add(int tag, Key key, byte[] value, int length) {
    byte[] bytes = key.bytes();
    int place = reserve(KEY_AT + bytes.length + length);
    byte[] page = page(place);
    int start = start(place);
    INTS.set(page, start, tag);
    INTS.set(page, start + LENGTHS_AT, bytes.length << Short.SIZE | length);
    System.arraycopy(bytes, 0, page, start + KEY_AT, bytes.length);
    System.arraycopy(value, 0, page, start + KEY_AT + bytes.length, length);
    return place;
  }

  /** Returns false, and changes nothing, unless the new value is as long as the old. */
  boolean overwrite(int place, byte[] value, int length) {
    if (length != valueLength(place)) {
      return false;
    }
    System.arraycopy(value, 0, page(place), keyEnd(place), length);
    return true;
  }

  /** Its bytes come free with its page. */
  void remove(int place) {
    liveBytes -= size(place);
  }

  /** Returns its place in the newest page. */
  int move(int place) {
    int size = size(place);
    int moved = reserve(size);
    System.arraycopy(page(place), start(place), page(moved), start(moved), size);
    liveBytes -= size;
    return moved;
  }

  /** Frees the oldest page. {@code leave} must move or remove each entry that is still in use. */
  void freeOldest(IntConsumer leave) {
    if (pages == 1) {
      addPage();
    }
    int first = oldest << PAGE_BITS;
    for (int start = FIRST_START; start < end(first); start += size(first | start)) {
      leave.accept(first | start);
    }
    release(oldest);
    oldest = oldest + 1 & MOST_PAGES - 1;
    if (pages == 1 && end(newest()) == FIRST_START) {
      release(oldest);
    }
  }

  boolean isEmpty() {
    return pages == 0;
  }

  /** Places are about to run out. */
  boolean isFull() {
    return pages > MOST_PAGES / 2;
  }

  /** Most of the pages' bytes are of removed entries. */
  boolean isSparse() {
    return (long) (pages - 2) * PAGE_BYTES > 2 * liveBytes;
  }

  int tag(int place) {
    return (int) INTS.get(page(place), start(place));
  }

  boolean hasKey(int place, Key key) {
    byte[] bytes = key.bytes();
    int start = start(place) + KEY_AT;
    return Arrays.equals(page(place), start, keyEnd(place), bytes, 0, bytes.length);
  }

  Key key(int place) {
    return new Key(Arrays.copyOfRange(page(place), start(place) + KEY_AT, keyEnd(place)));
  }

  /** A copy, or null if there is none. */
  byte[] value(int place) {
    int start = keyEnd(place);
    int length = valueLength(place);
    return length == 0 ? null : Arrays.copyOfRange(page(place), start, start + length);
  }

  /** Has a reader stand at the value. */
  void open(int place, DataInputDeserializer in) {
    in.setBuffer(page(place), keyEnd(place), valueLength(place));
  }

  private int reserve(int size) {
    if (pages == 0 || end(newest()) + size > PAGE_BYTES) {
      addPage();
    }
    liveBytes += size;
    int start = end(newest());
    INTS.set(page(newest()), 0, start + size);
    return newest() | start;
  }

  private void addPage() {
    if (pages == ring.length) {
      byte[][] larger = new byte[2 * pages][];
      for (int number = oldest; number < oldest + pages; number++) {
        larger[number & larger.length - 1] = ring[number & ring.length - 1];
      }
      ring = larger;
    }
    ring[oldest + pages++ & ring.length - 1] = spare == null ? new byte[PAGE_BYTES] : spare;
    INTS.set(page(newest()), 0, FIRST_START);
    spare = null;
    share.take(PAGE_BYTES);
  }

  private void release(int number) {
    spare = ring[number & ring.length - 1];
    ring[number & ring.length - 1] = null;
    pages--;
    share.take(-PAGE_BYTES);
  }

  private int newest() {
    return oldest + pages - 1 << PAGE_BITS;
  }

  /** Of the entries in the page of that place. */
  private int end(int place) {
    return (int) INTS.get(page(place), 0);
  }

  private byte[] page(int place) {
    return ring[place >>> PAGE_BITS & ring.length - 1];
  }

  private int size(int place) {
    return keyEnd(place) + valueLength(place) - start(place);
  }

  private int keyEnd(int place) {
    return start(place) + KEY_AT + (lengths(place) >>> Short.SIZE);
  }

  private int valueLength(int place) {
    return (short) lengths(place);
  }

  private int lengths(int place) {
    return (int) INTS.get(page(place), start(place) + LENGTHS_AT);
  }

  private static int start(int place) {
    return place & PAGE_BYTES - 1;
  }
}
