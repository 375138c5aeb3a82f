package io.hudijoin.sink.hudi;

import io.hudijoin.codec.CodecType;
import io.hudijoin.codec.JsonCodec;

/** How many commits a table had at a checkpoint. With fewer, the table is older than the state. */
public record CommitCount(long commits) {
  static final CodecType<CommitCount> TYPE = new CodecType<>(Format.class);

  /** The stored form. */
  public static final class Format extends JsonCodec<CommitCount> {}
}
