package io.hudijoin.codec;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.commons.lang3.reflect.TypeUtils;

/**
 * The bytes of an immutable value, on the network and in state. A checkpoint records the codec's id
 * (see {@link CodecIds}) and version. A codec needs a public constructor without arguments.
 */
public interface Codec<T> {
  @SuppressWarnings("unchecked")
  default Class<T> type() {
    return (Class<T>) TypeUtils.getRawType(Codec.class.getTypeParameters()[0], getClass());
  }

  void write(T value, DataOutput out) throws IOException;

  T read(DataInput in) throws IOException;

  /** Rises when the bytes change. */
  default int version() {
    return 1;
  }
}
