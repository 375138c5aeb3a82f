package io.hudijoin.operator.rocksdb;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;

/**
 * Writes to one column family that are still to be made. Those of a key group lie in one array, in
 * the form that they have in RocksDB's {@code WriteBatch}: a tag, the family, the key and perhaps a
 * value, the last two after their lengths. A batch is a sequence number and a count, and then its
 * writes.
 */
final class Writes {
  private static final byte DELETE = 4;
  private static final byte PUT = 5;
  private static final int HEADER_BYTES = Long.BYTES + Integer.BYTES;
  private static final int BATCH_BYTES = 256 << 10;
  private static final byte[] NONE = {};

  /** Where a write lies in its key group's array. */
  private record Write(byte[] in, int start, int keyStart, int keyEnd, int end)
      implements Comparable<Write> {
    @Override
    public int compareTo(Write other) {
      return Arrays.compareUnsigned(in, keyStart, keyEnd, other.in, other.keyStart, other.keyEnd);
    }
  }

  private final int family;
  private final int keyAt;
  private final int prefixBytes;
  private final byte[][] byKeyGroup;
  private final int[] ends;
  private final BitSet keyGroups = new BitSet();
  private int count;
  private long bytes;

  Writes(int family, int keyGroups, int prefixBytes) {
    this.family = family;
    this.prefixBytes = prefixBytes;
    keyAt = 1 + sizeOf(family);
    byKeyGroup = new byte[keyGroups][];
    Arrays.fill(byKeyGroup, NONE);
    ends = new int[keyGroups];
  }

  int count() {
    return count;
  }

  long bytes() {
    return bytes;
  }

  /** Returns the further heap that it takes. A null value is a delete. */
  int add(byte[] key, byte[] value) {
    int group = 0;
    for (int i = 0; i < prefixBytes; i++) {
      group = group << Byte.SIZE | key[i] & 0xFF;
    }
    int start = ends[group];
    int valueAt = start + keyAt + sizeOf(key.length) + key.length;
    ends[group] = value == null ? valueAt : valueAt + sizeOf(value.length) + value.length;
    int grown = makeRoom(group);
    byte[] to = byKeyGroup[group];
    to[start] = value == null ? DELETE : PUT;
    putCount(family, to, start + 1);
    System.arraycopy(key, 0, to, putCount(key.length, to, start + keyAt), key.length);
    if (value != null) {
      System.arraycopy(value, 0, to, putCount(value.length, to, valueAt), value.length);
    }
    keyGroups.set(group);
    count++;
    bytes += grown;
    return grown;
  }

  /** Gives all as batches. The sort is stable, so of two writes to a key the later wins. */
  void drain(Consumer<byte[]> out) {
    List<Write> batch = new ArrayList<>();
    int size = HEADER_BYTES;
    for (int group = keyGroups.nextSetBit(0); group >= 0; group = keyGroups.nextSetBit(group + 1)) {
      for (Write write : sorted(group)) {
        if (size >= BATCH_BYTES) {
          out.accept(serialized(batch, size));
          batch.clear();
          size = HEADER_BYTES;
        }
        batch.add(write);
        size += write.end - write.start;
      }
      byKeyGroup[group] = NONE;
      ends[group] = 0;
    }
    out.accept(serialized(batch, size));
    keyGroups.clear();
    count = 0;
    bytes = 0;
  }

  /** Of a number in groups of seven bits, which is how RocksDB and our codecs both write one. */
  static int sizeOf(int number) {
    return Math.max(1, (Integer.SIZE - Integer.numberOfLeadingZeros(number) + 6) / 7);
  }

  /** Returns where it ends. */
  static int putCount(int number, byte[] to, int at) {
    int end = at;
    int rest = number;
    for (; rest > Byte.MAX_VALUE; rest >>>= 7) {
      to[end++] = (byte) (rest | 0x80);
    }
    to[end] = (byte) rest;
    return end + 1;
  }

  private int makeRoom(int group) {
    int had = byKeyGroup[group].length;
    if (ends[group] > had) {
      byKeyGroup[group] = Arrays.copyOf(byKeyGroup[group], Math.max(ends[group], had + had / 2));
    }
    return byKeyGroup[group].length - had;
  }

  private List<Write> sorted(int group) {
    byte[] in = byKeyGroup[group];
    List<Write> writes = new ArrayList<>();
    for (int start = 0; start < ends[group]; ) {
      int keyEnd = pastCounted(in, start + keyAt);
      int end = in[start] == DELETE ? keyEnd : pastCounted(in, keyEnd);
      writes.add(new Write(in, start, keyEnd - countAt(in, start + keyAt), keyEnd, end));
      start = end;
    }
    writes.sort(null);
    return writes;
  }

  /** The end of some bytes that follow their length. */
  private static int pastCounted(byte[] in, int at) {
    int length = countAt(in, at);
    return at + sizeOf(length) + length;
  }

  private static int countAt(byte[] in, int start) {
    int number = 0;
    for (int at = start; ; at++) {
      number |= (in[at] & Byte.MAX_VALUE) << 7 * (at - start);
      if (in[at] >= 0) {
        return number;
      }
    }
  }

  private static byte[] serialized(List<Write> writes, int size) {
    ByteBuffer batch = ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
    batch.putLong(0).putInt(writes.size());
    writes.forEach(write -> batch.put(write.in, write.start, write.end - write.start));
    return batch.array();
  }
}
