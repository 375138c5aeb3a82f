package io.hudijoin.join;

import io.hudijoin.codec.Codec;
import io.hudijoin.codec.Wire;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * The router's state for a driving row: what it subscribes to in each slot, and with which ticket.
 *
 * @param changedAt the time of its last change, or 0 where rows do not retire
 */
public record Route(Key[] targets, long[] tickets, long changedAt) {
  /** The stored form. */
  public static final class Format implements Codec<Route> {
    @Override
    public Class<Route> type() {
      return Route.class;
    }

    @Override
    public void write(Route route, DataOutput out) throws IOException {
      Wire.writeCounts(route.tickets, out);
      for (Key target : route.targets) {
        Key.write(target, out);
      }
      Wire.writeCount(route.changedAt, out);
    }

    @Override
    public Route read(DataInput in) throws IOException {
      long[] tickets = Wire.readCounts(in);
      Key[] targets = new Key[tickets.length];
      for (int slot = 0; slot < targets.length; slot++) {
        targets[slot] = Key.read(in);
      }
      return new Route(targets, tickets, Wire.readCount(in));
    }
  }
}
