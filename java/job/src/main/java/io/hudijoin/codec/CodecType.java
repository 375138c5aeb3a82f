package io.hudijoin.codec;

import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.typeutils.GenericTypeInfo;
import org.apache.flink.util.InstantiationUtil;

/** A {@link Codec} as the type of a stream, a key or a state. Flink sees nothing of its fields. */
public final class CodecType<T> extends GenericTypeInfo<T> {
  private final CodecSerializer<T> serializer;

  public CodecType(Class<? extends Codec<T>> codecClass) {
    super(InstantiationUtil.instantiate(codecClass).type());
    serializer = new CodecSerializer<>(codecClass);
  }

  @Override
  public TypeSerializer<T> createSerializer(SerializerConfig config) {
    return serializer;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof CodecType<?> that && serializer.equals(that.serializer);
  }

  @Override
  public int hashCode() {
    return serializer.hashCode();
  }
}
