package io.hudijoin.kafka;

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
 */
public record Version(byte[] key, byte[] stamp, byte[] row) {
  /** The form between operators. */
  public static final class Format implements Codec<Version> {
    @Override
    public Class<Version> type() {
      return Version.class;
    }

    @Override
    public void write(Version version, DataOutput out) throws IOException {
      Wire.writeAll(new byte[][] {version.key, version.stamp, version.row}, out);
    }

    @Override
    public Version read(DataInput in) throws IOException {
      byte[][] parts = Wire.readAll(in);
      return new Version(parts[0], parts[1], parts[2]);
    }
  }
}
