package io.hudijoin.operator.cache;

import io.hudijoin.operator.rules.Key;
import java.util.Arrays;
import org.apache.flink.util.MathUtils;

/**
 * The hash table of a {@link CachedValues}. An entry is one array, since the garbage collector pays
 * by the object: the key's length, the key, and the value if there is one. A key lies in one set of
 * eight slots. Each slot has a mark with part of the hash, so a search reads no other key's entry.
 */
final class Slots {
  static final int USED = 1;
  static final int CHANGED = 2;

  private static final int TAKEN = 4;
  private static final int FLAG_BITS = 3;
  private static final int WAYS = 8;
  private static final int FIRST_SLOTS = 256;
  private static final int BYTES_PER_ENTRY = 24;
  private static final int BYTES_PER_SLOT = 8;

  private final HeapShare share;
  private byte[][] entries = new byte[FIRST_SLOTS][];
  private int[] marks = new int[FIRST_SLOTS];
  private int count;
  private int hand;

  Slots(HeapShare share) {
    this.share = share;
  }

  /** With the first bytes of a value, which may be none. */
  static byte[] entry(Key key, byte[] value, int length) {
    byte[] bytes = key.bytes();
    byte[] entry = new byte[Short.BYTES + bytes.length + length];
    entry[0] = (byte) (bytes.length >> Byte.SIZE);
    entry[1] = (byte) bytes.length;
    System.arraycopy(bytes, 0, entry, Short.BYTES, bytes.length);
    if (length > 0) {
      System.arraycopy(value, 0, entry, Short.BYTES + bytes.length, length);
    }
    return entry;
  }

  static Key key(byte[] entry) {
    return new Key(Arrays.copyOfRange(entry, Short.BYTES, keyEnd(entry)));
  }

  static int keyEnd(byte[] entry) {
    return Short.BYTES + (entry[0] << Byte.SIZE | entry[1] & 0xFF);
  }

  int count() {
    return count;
  }

  /** The slot that has the key, or -1. */
  int find(Key key) {
    int mark = mark(key);
    byte[] bytes = key.bytes();
    for (int slot = first(mark), end = slot + WAYS; slot < end; slot++) {
      if ((marks[slot] & ~(USED | CHANGED)) == mark
          && Arrays.equals(
              entries[slot], Short.BYTES, keyEnd(entries[slot]), bytes, 0, bytes.length)) {
        return slot;
      }
    }
    return -1;
  }

  /** The slot for a key that has none: an empty one, or else the one that is least in use. */
  int vacancy(Key key) {
    return leastUsed(first(mark(key)));
  }

  byte[] entry(int slot) {
    return entries[slot];
  }

  /** A key that had the slot already keeps its flags. */
  void set(int slot, Key key, byte[] entry) {
    share.take(weight(entry) - weight(entries[slot]));
    if (marks[slot] == 0) {
      marks[slot] = mark(key);
      count++;
    }
    entries[slot] = entry;
  }

  void clear(int slot) {
    if (marks[slot] != 0) {
      share.take(-weight(entries[slot]));
      entries[slot] = null;
      marks[slot] = 0;
      count--;
    }
  }

  boolean is(int slot, int flag) {
    return (marks[slot] & flag) != 0;
  }

  void raise(int slot, int flag) {
    marks[slot] |= flag;
  }

  void lower(int slot, int flag) {
    marks[slot] &= ~flag;
  }

  /**
   * Drops an entry that is not changed, of which there must be one. A hand goes round the slots,
   * and spares for one round an entry that has been read.
   */
  void dropOne() {
    do {
      lower(hand, USED);
      hand = hand + 1 & marks.length - 1;
    } while (flags(hand) != TAKEN);
    clear(hand);
  }

  /** The keys of a new set come from one old set, so all find room. */
  void growIfCrowded() {
    if (count <= marks.length / 2 || !share.affords((long) BYTES_PER_SLOT * marks.length)) {
      return;
    }
    byte[][] oldEntries = entries;
    int[] oldMarks = marks;
    entries = new byte[2 * oldMarks.length][];
    marks = new int[entries.length];
    share.take((long) BYTES_PER_SLOT * oldMarks.length);
    for (int old = 0; old < oldMarks.length; old++) {
      if (oldMarks[old] != 0) {
        int slot = leastUsed(first(oldMarks[old]));
        entries[slot] = oldEntries[old];
        marks[slot] = oldMarks[old];
      }
    }
  }

  private int leastUsed(int first) {
    int least = first;
    for (int slot = first + 1; slot < first + WAYS && marks[least] != 0; slot++) {
      least = flags(slot) < flags(least) ? slot : least;
    }
    return least;
  }

  private int flags(int slot) {
    return marks[slot] & (TAKEN | CHANGED | USED);
  }

  private int first(int mark) {
    return (mark >>> FLAG_BITS) * WAYS & marks.length - 1;
  }

  private static int mark(Key key) {
    return nearHash(key, 1) << FLAG_BITS | TAKEN;
  }

  /**
   * Gives consecutive ids consecutive hashes, so they neither collide nor lie far apart. The last
   * {@code kept} bytes count as a number, which is added to a hash of the others.
   */
  static int nearHash(Key key, int kept) {
    byte[] bytes = key.bytes();
    int split = Math.max(0, bytes.length - kept);
    int hash = bytes.length;
    for (int i = 0; i < split; i++) {
      hash = hash * 0x9E3779B1 + (bytes[i] & 0xFF);
    }
    int number = 0;
    for (int i = split; i < bytes.length; i++) {
      number = number << Byte.SIZE | bytes[i] & 0xFF;
    }
    return MathUtils.bitMix(hash) + number;
  }

  private static int weight(byte[] entry) {
    return entry == null ? 0 : BYTES_PER_ENTRY + entry.length;
  }
}
