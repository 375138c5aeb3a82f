package io.hudijoin.source.mysql.cascade;

/**
 * Named sets of any size in one {@link Space}. Each keeps its members in numbered slots, so that it
 * is read without a range scan, which in RocksDB would pass over all that a cascade has deleted.
 */
record Sets(Space space) {
  long size(byte[] set) {
    return number(space.get(Cells.encode((Object) set)), 0);
  }

  boolean contains(byte[] set, byte[] member) {
    return space.get(Cells.encode(set, member)) != null;
  }

  byte[] get(byte[] set, long slot) {
    return space.get(Cells.encode(set, slot));
  }

  /** Returns whether it is new. */
  boolean add(byte[] set, byte[] member) {
    boolean absent = !contains(set, member);
    if (absent) {
      append(set, member);
    }
    return absent;
  }

  /** For a member that the set is known to lack. */
  void append(byte[] set, byte[] member) {
    long size = size(set);
    place(set, member, size);
    resize(set, size + 1);
  }

  /** The last member moves into its slot. */
  void remove(byte[] set, byte[] member) {
    long slot = number(space.get(Cells.encode(set, member)), -1);
    long last = size(set) - 1;
    if (slot < last) {
      place(set, get(set, last), slot);
    }
    space.put(Cells.encode(set, member), null);
    space.put(Cells.encode(set, last), null);
    resize(set, last);
  }

  private void place(byte[] set, byte[] member, long slot) {
    space.put(Cells.encode(set, slot), member);
    space.put(Cells.encode(set, member), Cells.encode(slot));
  }

  private void resize(byte[] set, long size) {
    space.put(Cells.encode((Object) set), size == 0 ? null : Cells.encode(size));
  }

  private static long number(byte[] stored, long otherwise) {
    return stored == null ? otherwise : (Long) Cells.decode(stored)[0];
  }
}
