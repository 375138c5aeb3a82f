package io.hudijoin.operator.cache;

import io.hudijoin.operator.rules.Key;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.IntConsumer;
import org.apache.flink.core.memory.DataInputDeserializer;

/**
 * A cache's keys and values, in a ring of pages, since the garbage collector pays by the object. An
 * entry is a tag, two lengths, the key and the value. It is known by its place, which is its page
 * in the ring and its start in the page.
 */
final class Entries {
  /** Of a key and its value together. */
  static final int LARGEST_BYTES = 2048;

  private static final int PAGE_BITS = 14;
  private static final int PAGE_BYTES = 1 << PAGE_BITS;
  private static final int MOST_PAGES = 1 << Integer.SIZE - PAGE_BITS;
  private static final int KEY_LENGTH_AT = Integer.BYTES;
  private static final int VALUE_LENGTH_AT = KEY_LENGTH_AT + Short.BYTES;
  private static final int KEY_AT = VALUE_LENGTH_AT + Short.BYTES;

  private final HeapShare share;

  /** Each page's position is the end of its entries. */
  private ByteBuffer[] ring = new ByteBuffer[1];

  private ByteBuffer spare;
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
    ByteBuffer page = page(place).putInt(tag).putShort((short) bytes.length);
    page.putShort((short) length).put(bytes).put(value, 0, length);
    return place;
  }

  /** Returns false, and changes nothing, unless the new value is as long as the old. */
  boolean overwrite(int place, byte[] value, int length) {
    if (length != valueLength(place)) {
      return false;
    }
    System.arraycopy(value, 0, page(place).array(), keyEnd(place), length);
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
    page(moved).put(page(place).array(), start(place), size);
    liveBytes -= size;
    return moved;
  }

  /** Frees the oldest page. {@code leave} must move or remove each entry that is still in use. */
  void freeOldest(IntConsumer leave) {
    if (pages == 1) {
      addPage();
    }
    int first = oldest << PAGE_BITS;
    ByteBuffer page = page(first);
    for (int start = 0; start < page.position(); start += size(first | start)) {
      leave.accept(first | start);
    }
    release(oldest);
    oldest = oldest + 1 & MOST_PAGES - 1;
    if (pages == 1 && page(oldest << PAGE_BITS).position() == 0) {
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
    return page(place).getInt(start(place));
  }

  boolean hasKey(int place, Key key) {
    byte[] bytes = key.bytes();
    int start = start(place) + KEY_AT;
    return Arrays.equals(page(place).array(), start, keyEnd(place), bytes, 0, bytes.length);
  }

  Key key(int place) {
    return new Key(Arrays.copyOfRange(page(place).array(), start(place) + KEY_AT, keyEnd(place)));
  }

  /** A copy, or null if there is none. */
  byte[] value(int place) {
    int start = keyEnd(place);
    int length = valueLength(place);
    return length == 0 ? null : Arrays.copyOfRange(page(place).array(), start, start + length);
  }

  /** Has a reader stand at the value. */
  void open(int place, DataInputDeserializer in) {
    in.setBuffer(page(place).array(), keyEnd(place), valueLength(place));
  }

  private int reserve(int size) {
    if (pages == 0 || page(newest()).remaining() < size) {
      addPage();
    }
    liveBytes += size;
    return newest() | page(newest()).position();
  }

  private void addPage() {
    if (pages == ring.length) {
      ByteBuffer[] larger = new ByteBuffer[2 * pages];
      for (int number = oldest; number < oldest + pages; number++) {
        larger[number & larger.length - 1] = ring[number & ring.length - 1];
      }
      ring = larger;
    }
    ring[oldest + pages++ & ring.length - 1] =
        spare == null ? ByteBuffer.allocate(PAGE_BYTES) : spare.clear();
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

  private ByteBuffer page(int place) {
    return ring[place >>> PAGE_BITS & ring.length - 1];
  }

  private int size(int place) {
    return keyEnd(place) + valueLength(place) - start(place);
  }

  private int keyEnd(int place) {
    return start(place) + KEY_AT + page(place).getShort(start(place) + KEY_LENGTH_AT);
  }

  private int valueLength(int place) {
    return page(place).getShort(start(place) + VALUE_LENGTH_AT);
  }

  private static int start(int place) {
    return place & PAGE_BYTES - 1;
  }
}
