package io.hudijoin.codec;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.function.CheckedSupplier;

/**
 * A codec whose bytes follow from its type. A record is its components in their order, an enum its
 * ordinal, and an array or a list its length and then its elements. So in a type that is stored,
 * neither components nor constants may move. Only bytes, text, and a record that wraps one of those
 * may be null.
 *
 * <p>It costs more than a codec that is written out, so the joins have their own.
 */
public abstract class WireCodec<T> implements Codec<T> {
  private interface Writer {
    void write(Object value, DataOutput out) throws Throwable;
  }

  private interface Reader {
    Object read(DataInput in) throws Throwable;
  }

  private record Form(Writer writer, Reader reader) {}

  private static final Map<Type, Form> PLAIN =
      Map.of(
          boolean.class,
              new Form((value, out) -> out.writeBoolean((Boolean) value), DataInput::readBoolean),
          int.class,
              new Form(
                  (value, out) -> Wire.writeCount((Integer) value, out),
                  in -> (int) Wire.readCount(in)),
          long.class, new Form((value, out) -> Wire.writeCount((Long) value, out), Wire::readCount),
          long[].class,
              new Form((value, out) -> Wire.writeCounts((long[]) value, out), Wire::readCounts),
          byte[].class,
              new Form((value, out) -> Wire.writeBytes((byte[]) value, out), Wire::readBytes),
          String.class,
              new Form((value, out) -> Wire.writeText((String) value, out), Wire::readText));

  private final Form form = form(type() == Long.class ? long.class : type());

  @Override
  public final void write(T value, DataOutput out) throws IOException {
    try {
      form.writer.write(value, out);
    } catch (Throwable e) {
      ExceptionUtils.rethrowIOException(e);
    }
  }

  @Override
  @SuppressWarnings("unchecked")
  public final T read(DataInput in) throws IOException {
    try {
      return (T) form.reader.read(in);
    } catch (Throwable e) {
      ExceptionUtils.rethrowIOException(e);
      throw new AssertionError(e);
    }
  }

  private static Form form(Type type) {
    if (type instanceof ParameterizedType list) {
      Form array = form(((Class<?>) list.getActualTypeArguments()[0]).arrayType());
      return new Form(
          (value, out) -> array.writer.write(((List<?>) value).toArray(), out),
          in -> Arrays.asList((Object[]) array.reader.read(in)));
    }
    Class<?> plain = (Class<?>) type;
    if (plain.isEnum()) {
      Object[] all = plain.getEnumConstants();
      return new Form(
          (value, out) -> out.writeByte(((Enum<?>) value).ordinal()), in -> all[in.readByte()]);
    } else if (plain.isRecord()) {
      return CheckedSupplier.unchecked(() -> record(plain)).get();
    }
    return PLAIN.containsKey(type) ? PLAIN.get(type) : array(plain.getComponentType());
  }

  private static Form array(Class<?> type) {
    Form element = form(type);
    Writer writer =
        (value, out) -> {
          Wire.writeCount(((Object[]) value).length, out);
          for (Object each : (Object[]) value) {
            element.writer.write(each, out);
          }
        };
    Reader reader =
        in -> {
          Object[] values = (Object[]) Array.newInstance(type, (int) Wire.readCount(in));
          for (int i = 0; i < values.length; i++) {
            values[i] = element.reader.read(in);
          }
          return values;
        };
    return new Form(writer, reader);
  }

  private static Form record(Class<?> type) throws ReflectiveOperationException {
    MethodHandles.Lookup lookup = MethodHandles.privateLookupIn(type, MethodHandles.lookup());
    RecordComponent[] parts = type.getRecordComponents();
    Form[] forms = new Form[parts.length];
    MethodHandle[] getters = new MethodHandle[parts.length];
    MethodType made = MethodType.methodType(void.class);
    for (int i = 0; i < parts.length; i++) {
      forms[i] = form(parts[i].getGenericType());
      getters[i] = lookup.unreflect(parts[i].getAccessor()).asType(MethodType.genericMethodType(1));
      made = made.appendParameterTypes(parts[i].getType());
    }
    MethodHandle maker =
        lookup
            .findConstructor(type, made)
            .asType(made.generic())
            .asSpreader(Object[].class, parts.length);
    Writer writer =
        (value, out) -> {
          for (int i = 0; i < forms.length; i++) {
            forms[i].writer.write(
                value == null ? null : (Object) getters[i].invokeExact(value), out);
          }
        };
    Reader reader =
        in -> {
          Object[] values = new Object[forms.length];
          for (int i = 0; i < forms.length; i++) {
            values[i] = forms[i].reader.read(in);
          }
          return values.length == 1 && values[0] == null
              ? null
              : (Object) maker.invokeExact(values);
        };
    return new Form(writer, reader);
  }
}
