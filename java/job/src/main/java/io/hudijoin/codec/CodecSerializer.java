package io.hudijoin.codec;

import java.io.IOException;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSchemaCompatibility;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.base.TypeSerializerSingleton;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.util.InstantiationUtil;

/** A {@link Codec} as Flink's serializer. */
public final class CodecSerializer<T> extends TypeSerializerSingleton<T> {
  private final Class<? extends Codec<T>> codecClass;
  private transient Codec<T> codec;

  public CodecSerializer(Class<? extends Codec<T>> codecClass) {
    this.codecClass = codecClass;
  }

  Codec<T> codec() {
    if (codec == null) {
      codec = InstantiationUtil.instantiate(codecClass);
    }
    return codec;
  }

  @Override
  public boolean isImmutableType() {
    return true;
  }

  @Override
  public T createInstance() {
    return null;
  }

  @Override
  public T copy(T from) {
    return from;
  }

  @Override
  public T copy(T from, T reuse) {
    return from;
  }

  @Override
  public void copy(DataInputView source, DataOutputView target) throws IOException {
    serialize(deserialize(source), target);
  }

  @Override
  public int getLength() {
    return -1;
  }

  @Override
  public void serialize(T value, DataOutputView target) throws IOException {
    codec().write(value, target);
  }

  @Override
  public T deserialize(DataInputView source) throws IOException {
    return codec().read(source);
  }

  @Override
  public T deserialize(T reuse, DataInputView source) throws IOException {
    return deserialize(source);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof CodecSerializer<?> that && codecClass == that.codecClass;
  }

  @Override
  public int hashCode() {
    return codecClass.hashCode();
  }

  @Override
  public TypeSerializerSnapshot<T> snapshotConfiguration() {
    Snapshot<T> snapshot = new Snapshot<>();
    snapshot.codecClass = codecClass;
    snapshot.codecVersion = codec().version();
    return snapshot;
  }

  /**
   * What a checkpoint records of a codec. State of another codec or version is not opened. Flink
   * stores the name of this class, so it must not be renamed or moved.
   */
  public static final class Snapshot<T> implements TypeSerializerSnapshot<T> {
    /** The version of this record in which a class name stands in place of the id. */
    private static final int BY_CLASS_NAME = 1;

    private Class<? extends Codec<T>> codecClass;
    private int codecVersion;

    @Override
    public int getCurrentVersion() {
      return 2;
    }

    @Override
    public void writeSnapshot(DataOutputView out) throws IOException {
      out.writeUTF(CodecIds.of(codecClass));
      out.writeInt(codecVersion);
    }

    @Override
    public void readSnapshot(int version, DataInputView in, ClassLoader loader) throws IOException {
      String name = in.readUTF();
      codecClass = CodecIds.codec(version == BY_CLASS_NAME ? CodecIds.ofFormat1(name) : name);
      codecVersion = in.readInt();
    }

    @Override
    public TypeSerializer<T> restoreSerializer() {
      return new CodecSerializer<>(codecClass);
    }

    @Override
    public TypeSerializerSchemaCompatibility<T> resolveSchemaCompatibility(
        TypeSerializerSnapshot<T> old) {
      return old instanceof Snapshot<T> that
              && that.codecClass == codecClass
              && that.codecVersion == codecVersion
          ? TypeSerializerSchemaCompatibility.compatibleAsIs()
          : TypeSerializerSchemaCompatibility.incompatible();
    }
  }
}
