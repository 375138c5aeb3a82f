package io.hudijoin.source.kafka.versions;

import io.hudijoin.codec.Codec;
import io.hudijoin.codec.Wire;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * A change to one key, and what places it among the key's other changes.
 *
 * @param key the packed key columns
 * @param stamp as {@link Stamps} packs it
 * @param row the packed upsert or delete
 * @param inserts whether it is known to make a new row
 * @param passed it fails only=, and serves just to complete later versions
 * @param lacking the positions of the columns that keep the values of the key's last row
 * @param reject the packed row of a rejects table, if the version is of no use without that row
 */
public record Version(
    byte[] key,
    byte[] stamp,
    byte[] row,
    boolean inserts,
    boolean passed,
    long[] lacking,
    byte[] reject) {
  /** The form between operators. */
  public static final class Format implements Codec<Version> {
    @Override
    public void write(Version version, DataOutput out) throws IOException {
      Wire.writeAll(new byte[][] {version.key, version.stamp, version.row, version.reject}, out);
      out.writeBoolean(version.inserts);
      out.writeBoolean(version.passed);
      Wire.writeCounts(version.lacking, out);
    }

    @Override
    public Version read(DataInput in) throws IOException {
      byte[][] parts = Wire.readAll(in);
      boolean inserts = in.readBoolean();
      boolean passed = in.readBoolean();
      long[] lacking = Wire.readCounts(in);
      return new Version(parts[0], parts[1], parts[2], inserts, passed, lacking, parts[3]);
    }
  }
}
