package io.hudijoin.sink.hudi.compaction;

import io.hudijoin.codec.CodecType;
import io.hudijoin.codec.JsonCodec;
import java.util.List;

/**
 * One operation of a compaction plan. No checkpoint holds it: after a restore the committer starts
 * the plan again.
 *
 * @param stats empty until it has run
 */
public record CompactionPart(String instant, int index, int of, List<String> stats) {
  public static final CodecType<CompactionPart> TYPE = new CodecType<>(Format.class);

  public static final class Format extends JsonCodec<CompactionPart> {}
}
