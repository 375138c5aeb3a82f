package io.hudijoin.sink.hudi;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.hudijoin.codec.CodecType;
import io.hudijoin.codec.JsonCodec;

/**
 * How many commits a table had at a checkpoint. With fewer, the table is older than the state.
 *
 * @param lineage the digest of the table's {@code Lineage} then, or 0 from an earlier release
 */
public record CommitCount(long commits, @JsonInclude(JsonInclude.Include.NON_DEFAULT) int lineage) {
  static final CodecType<CommitCount> TYPE = new CodecType<>(Format.class);

  /** The stored form. */
  public static final class Format extends JsonCodec<CommitCount> {}
}
