package io.hudijoin.codec;

import io.hudijoin.error.Refusal;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Properties;

/**
 * The ids under which checkpoints know the codecs. They are listed in {@code ids.properties}, so a
 * codec's class can be renamed or moved by changing its line there.
 */
final class CodecIds {
  static final Properties CLASSES = load("ids.properties");
  private static final Properties FORMAT_1 = load("format-1.properties");

  private CodecIds() {}

  static String of(Class<?> codec) {
    return CLASSES.stringPropertyNames().stream()
        .filter(id -> CLASSES.getProperty(id).equals(codec.getName()))
        .findAny()
        .orElseThrow(() -> new IllegalStateException("ids.properties lacks " + codec.getName()));
  }

  /** The id of the codec that format 1 knew by this class name. */
  static String ofFormat1(String className) {
    return FORMAT_1.getProperty(className, className);
  }

  @SuppressWarnings("unchecked")
  static <T> Class<? extends Codec<T>> codec(String id) throws IOException {
    if (!CLASSES.containsKey(id)) {
      throw Refusal.laterFormat("The saved state of the kind " + id);
    }
    try {
      return (Class<? extends Codec<T>>) Class.forName(CLASSES.getProperty(id));
    } catch (ClassNotFoundException e) {
      throw new IOException(e);
    }
  }

  private static Properties load(String name) {
    try (InputStream in = CodecIds.class.getResourceAsStream(name)) {
      Properties table = new Properties();
      table.load(in);
      return table;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
