package io.hudijoin.sink.hudi;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.hudijoin.codec.CodecType;
import io.hudijoin.codec.JsonCodec;
import java.util.List;

/**
 * Files that a writer has closed and that await their commit.
 *
 * @param after the last checkpoint that the writer had passed, so any later one covers the files
 * @param stats Hudi's write stats, as JSON
 * @param compaction whether the files only merge earlier ones, under an instant of their own
 */
public record Committable(
    long after,
    String instant,
    List<String> stats,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean compaction) {
  static final CodecType<Committable> TYPE = new CodecType<>(Format.class);

  public Committable(long after, String instant, List<String> stats) {
    this(after, instant, stats, false);
  }

  /** The stored form. */
  public static final class Format extends JsonCodec<Committable> {}
}
