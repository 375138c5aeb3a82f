package io.hudijoin.hudi.read;

import io.hudijoin.hudi.Slice;
import java.io.Serializable;
import java.util.List;

/**
 * The files that held the rows of another tool's table at one moment.
 *
 * @param position the digits of the latest completion time on its timeline, or 0
 * @param asOf the requested time of its last write
 */
public record FileSnapshot(long position, String asOf, List<Slice> slices) implements Serializable {
  /** Stands before the first reading. */
  public static final FileSnapshot NONE = new FileSnapshot(-1, "", List.of());
}
