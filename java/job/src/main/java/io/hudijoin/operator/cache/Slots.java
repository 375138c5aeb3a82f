package io.hudijoin.operator.cache;

import io.hudijoin.operator.rules.Key;
import org.apache.flink.util.MathUtils;

/**
 * The hash table that finds a key's place in the {@link Entries}. A key lies in one set of eight
 * slots. Each slot has a mark with part of the hash, so a search reads no other key's entry.
 */
final class Slots {
  static final int USED = 1;
  static final int CHANGED = 2;

  private static final int TAKEN = 4;
  private static final int FLAG_BITS = 3;
  private static final int WAYS = 8;
  private static final int FIRST_SLOTS = 256;
  private static final int BYTES_PER_SLOT = 8;

  private final HeapShare share;
  private final Entries entries;
  private int[] places = new int[FIRST_SLOTS];
  private int[] marks = new int[FIRST_SLOTS];
  private int count;

  Slots(HeapShare share, Entries entries) {
    this.share = share;
    this.entries = entries;
  }

  int count() {
    return count;
  }

  /** The slot that has the key, or -1. */
  int find(Key key) {
    int mark = mark(key);
    for (int slot = first(mark), end = slot + WAYS; slot < end; slot++) {
      if ((marks[slot] & ~(USED | CHANGED)) == mark && entries.hasKey(places[slot], key)) {
        return slot;
      }
    }
    return -1;
  }

  /** The slot that has the entry, or -1. */
  int holder(int place) {
    for (int slot = first(entries.tag(place)), end = slot + WAYS; slot < end; slot++) {
      if (marks[slot] != 0 && places[slot] == place) {
        return slot;
      }
    }
    return -1;
  }

  /** The slot for a key that has none: an empty one, or else the one that is least in use. */
  int vacancy(Key key) {
    return leastUsed(first(mark(key)));
  }

  int place(int slot) {
    return places[slot];
  }

  /** With the first bytes of a value. A key that had the slot already keeps its flags. */
  void set(int slot, Key key, byte[] value, int length) {
    if (marks[slot] == 0) {
      marks[slot] = mark(key);
      count++;
    } else if (entries.overwrite(places[slot], value, length)) {
      return;
    } else {
      entries.remove(places[slot]);
    }
    places[slot] = entries.add(marks[slot], key, value, length);
  }

  /** Takes its entry to the newest page. */
  void renew(int slot) {
    places[slot] = entries.move(places[slot]);
  }

  void clear(int slot) {
    if (marks[slot] != 0) {
      entries.remove(places[slot]);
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

  /** The keys of a new set come from one old set, so all find room. */
  void growIfCrowded() {
    if (count <= marks.length / 2 || !share.affords((long) BYTES_PER_SLOT * marks.length)) {
      return;
    }
    int[] oldPlaces = places;
    int[] oldMarks = marks;
    places = new int[2 * oldMarks.length];
    marks = new int[places.length];
    share.take((long) BYTES_PER_SLOT * oldMarks.length);
    for (int old = 0; old < oldMarks.length; old++) {
      if (oldMarks[old] != 0) {
        int slot = leastUsed(first(oldMarks[old]));
        places[slot] = oldPlaces[old];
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
}
