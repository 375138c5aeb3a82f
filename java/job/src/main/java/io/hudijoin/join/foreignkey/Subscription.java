package io.hudijoin.join.foreignkey;

import io.hudijoin.codec.Codec;
import io.hudijoin.codec.Wire;
import io.hudijoin.operator.rules.Key;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * Router to look-up side: a driving row starts or stops referring to the looked-up key {@code
 * target}.
 */
public record Subscription(Action action, Key target, Key subscriber, long ticket) {
  private static final Action[] ACTIONS = Action.values();

  /** What the subscriber does. */
  public enum Action {
    ADD,
    REMOVE,
    RETIRE
  }

  /** The form on the network. */
  public static final class Format implements Codec<Subscription> {
    @Override
    public void write(Subscription change, DataOutput out) throws IOException {
      out.writeByte(change.action.ordinal());
      Key.write(change.target, out);
      Key.write(change.subscriber, out);
      Wire.writeCount(change.ticket, out);
    }

    @Override
    public Subscription read(DataInput in) throws IOException {
      return new Subscription(
          ACTIONS[in.readByte()], Key.read(in), Key.read(in), Wire.readCount(in));
    }
  }
}
