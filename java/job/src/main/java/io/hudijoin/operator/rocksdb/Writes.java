package io.hudijoin.operator.rocksdb;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Writes to one column family that are still to be made. Each is one array, in the form that it has
 * in RocksDB's {@code WriteBatch}: a tag, the family, the key and perhaps a value, the last two
 * after their lengths. A batch is a sequence number and a count, and then its writes.
 */
final class Writes {
  private static final byte DELETE = 4;
  private static final byte PUT = 5;
  private static final int HEADER_BYTES = Long.BYTES + Integer.BYTES;
  private static final int BATCH_BYTES = 256 << 10;
  private static final int BYTES_PER_ARRAY = 24;

  private final int family;
  private final int keyAt;
  private final int prefixBytes;
  private final List<List<byte[]>> byKeyGroup;
  private final BitSet keyGroups = new BitSet();
  private int count;
  private long bytes;

  Writes(int family, int keyGroups, int prefixBytes) {
    this.family = family;
    this.prefixBytes = prefixBytes;
    keyAt = 1 + sizeOf(family);
    byKeyGroup = Stream.<List<byte[]>>generate(ArrayList::new).limit(keyGroups).toList();
  }

  int count() {
    return count;
  }

  long bytes() {
    return bytes;
  }

  /** Returns the heap that it takes. A null value is a delete. */
  int add(byte[] key, byte[] value) {
    int size = keyAt + sizeOf(key.length) + key.length;
    byte[] write = new byte[value == null ? size : size + sizeOf(value.length) + value.length];
    write[0] = value == null ? DELETE : PUT;
    putCount(family, write, 1);
    System.arraycopy(key, 0, write, putCount(key.length, write, keyAt), key.length);
    if (value != null) {
      System.arraycopy(value, 0, write, putCount(value.length, write, size), value.length);
    }
    int group = 0;
    for (int i = 0; i < prefixBytes; i++) {
      group = group << Byte.SIZE | key[i] & 0xFF;
    }
    byKeyGroup.get(group).add(write);
    keyGroups.set(group);
    count++;
    bytes += BYTES_PER_ARRAY + write.length;
    return BYTES_PER_ARRAY + write.length;
  }

  /** Gives all as batches. The sort is stable, so of two writes to a key the later wins. */
  void drain(Consumer<byte[]> out) {
    List<byte[]> batch = new ArrayList<>();
    int size = HEADER_BYTES;
    for (int group = keyGroups.nextSetBit(0); group >= 0; group = keyGroups.nextSetBit(group + 1)) {
      List<byte[]> writes = byKeyGroup.get(group);
      writes.sort(this::compare);
      for (byte[] write : writes) {
        if (size >= BATCH_BYTES) {
          out.accept(serialized(batch, size));
          batch.clear();
          size = HEADER_BYTES;
        }
        batch.add(write);
        size += write.length;
      }
      writes.clear();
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

  private int compare(byte[] one, byte[] other) {
    int oneLength = keyLength(one);
    int otherLength = keyLength(other);
    int oneStart = keyAt + sizeOf(oneLength);
    int otherStart = keyAt + sizeOf(otherLength);
    return Arrays.compareUnsigned(
        one, oneStart, oneStart + oneLength, other, otherStart, otherStart + otherLength);
  }

  private int keyLength(byte[] write) {
    int length = 0;
    for (int at = keyAt; ; at++) {
      length |= (write[at] & Byte.MAX_VALUE) << 7 * (at - keyAt);
      if (write[at] >= 0) {
        return length;
      }
    }
  }

  private static byte[] serialized(List<byte[]> writes, int size) {
    ByteBuffer batch = ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
    batch.putLong(0).putInt(writes.size());
    writes.forEach(batch::put);
    return batch.array();
  }
}
