package io.hudijoin.sink;

import io.hudijoin.codec.CodecType;
import io.hudijoin.codec.JsonCodec;

/** How many commits a table had at a checkpoint. With fewer, the table is older than the state. */
public record Standing(long commits) {
  static final CodecType<Standing> TYPE = new CodecType<>(Format.class);

  /** The stored form. */
  public static final class Format extends JsonCodec<Standing> {
    public Format() {
      super(Standing.class);
    }
  }
}
