package io.hudijoin.sink.hudi;

import io.hudijoin.codec.CodecType;
import io.hudijoin.codec.JsonCodec;
import java.util.List;

/**
 * Files that a writer has closed and that await their commit.
 *
 * @param after the last checkpoint that the writer had passed, so any later one covers the files
 * @param stats Hudi's write stats, as JSON
 */
public record Committable(long after, String instant, List<String> stats) {
  static final CodecType<Committable> TYPE = new CodecType<>(Format.class);

  /** The stored form. */
  public static final class Format extends JsonCodec<Committable> {}
}
