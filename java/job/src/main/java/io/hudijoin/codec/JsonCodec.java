package io.hudijoin.codec;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** For records that pass a few times a checkpoint, never for rows. */
public abstract class JsonCodec<T> implements Codec<T> {
  @Override
  public final void write(T value, DataOutput out) throws IOException {
    Wire.writeText(Json.print(value), out);
  }

  @Override
  public final T read(DataInput in) throws IOException {
    return Json.parse(Wire.readText(in), type());
  }
}
