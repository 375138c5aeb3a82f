package io.hudijoin.codec;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * The bytes of an immutable value, on the network and in state. A checkpoint records the codec's id
 * (see {@link CodecIds}) and version. A codec needs a public constructor without arguments.
 */
public interface Codec<T> {
  @SuppressWarnings("unchecked")
  default Class<T> type() {
    try {
      return (Class<T>) getClass().getMethod("read", DataInput.class).getReturnType();
    } catch (NoSuchMethodException e) {
      throw new AssertionError(e);
    }
  }

  void write(T value, DataOutput out) throws IOException;

  T read(DataInput in) throws IOException;

  /** Rises when the bytes change. */
  default int version() {
    return 1;
  }
}
