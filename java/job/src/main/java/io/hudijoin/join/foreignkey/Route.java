package io.hudijoin.join.foreignkey;

import io.hudijoin.codec.Codec;
import io.hudijoin.codec.Wire;
import io.hudijoin.join.ttl.Age;
import io.hudijoin.operator.rules.Key;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * The router's state for a driving row: what it subscribes to in each slot, and with which ticket.
 * With no slots it is the tombstone of a deleted row.
 */
public record Route(Key[] targets, long[] tickets, Age age) {
  static Route tombstone(Age age) {
    return new Route(new Key[0], new long[0], age);
  }

  boolean isLive() {
    return targets.length > 0;
  }

  /** The stored form. */
  public static final class Format implements Codec<Route> {
    @Override
    public void write(Route route, DataOutput out) throws IOException {
      Key.writeAll(route.targets, out);
      Wire.writeCounts(route.tickets, out);
      route.age.write(out);
    }

    @Override
    public Route read(DataInput in) throws IOException {
      return new Route(Key.readAll(in), Wire.readCounts(in), Age.read(in));
    }
  }
}
