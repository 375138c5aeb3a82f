package io.hudijoin.aggregate;

import io.hudijoin.codec.Codec;
import io.hudijoin.codec.Wire;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;

/** A page of {@link SortedCells}. Its entries ascend by their keys. */
public record Page(boolean leaf, List<Entry> entries) {
  static final Page EMPTY = new Page(true, List.of());

  /**
   * In a leaf, a cell and how often it is there. In any other page, the number of a child, none of
   * whose keys is less than this. The first child's key does not count.
   *
   * @param valueStart where in the key the cell's value starts
   */
  record Entry(byte[] key, int valueStart, long number) {
    byte[] value() {
      return Arrays.copyOfRange(key, valueStart, key.length);
    }

    boolean hasRankOf(Entry other) {
      return Arrays.equals(key, 0, valueStart, other.key, 0, other.valueStart);
    }
  }

  void write(DataOutput out) throws IOException {
    out.writeBoolean(leaf);
    Wire.writeCount(entries.size(), out);
    for (Entry entry : entries) {
      Wire.writeBytes(entry.key, out);
      Wire.writeCount(entry.valueStart, out);
      Wire.writeCount(entry.number, out);
    }
  }

  static Page read(DataInput in) throws IOException {
    boolean leaf = in.readBoolean();
    Entry[] entries = new Entry[(int) Wire.readCount(in)];
    for (int i = 0; i < entries.length; i++) {
      entries[i] = new Entry(Wire.readBytes(in), (int) Wire.readCount(in), Wire.readCount(in));
    }
    return new Page(leaf, Arrays.asList(entries));
  }

  /** The stored form. */
  public static final class Format implements Codec<Page> {
    @Override
    public void write(Page page, DataOutput out) throws IOException {
      page.write(out);
    }

    @Override
    public Page read(DataInput in) throws IOException {
      return Page.read(in);
    }
  }
}
