package io.hudijoin.codec;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * The bytes of an immutable value, on the network and in state. A checkpoint records the codec's
 * class name and version, so a codec for state keeps its name and its public constructor for good.
 */
public interface Codec<T> {
  Class<T> type();

  void write(T value, DataOutput out) throws IOException;

  T read(DataInput in) throws IOException;

  /** Rises when the bytes change. */
  default int version() {
    return 1;
  }
}
