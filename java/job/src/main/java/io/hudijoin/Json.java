package io.hudijoin;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.hudijoin.store.Location;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Optional;

/** JSON text, and small JSON files that a reader sees whole or not at all. */
public final class Json {
  // A newer format must parse far enough to show its version.
  private static final ObjectMapper MAPPER =
      new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

  private Json() {}

  public static <T> T parse(String text, Class<T> type) {
    try {
      return MAPPER.readValue(text, type);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static String print(Object value) {
    try {
      return MAPPER.writeValueAsString(value);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A copy of a record with one component replaced. */
  @SuppressWarnings("unchecked")
  public static <T extends Record> T with(T record, String component, Object value) {
    Map<String, Object> fields = MAPPER.convertValue(record, Map.class);
    fields.put(component, value);
    return (T) MAPPER.convertValue(fields, record.getClass());
  }

  /** A file that a crash of the machine has left empty counts as missing. */
  public static <T> Optional<T> read(Location file, Class<T> type) {
    byte[] text = file.read().orElse(new byte[0]);
    try {
      return text.length == 0 ? Optional.empty() : Optional.of(MAPPER.readValue(text, type));
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read " + file, e);
    }
  }

  /** For a file that a job can do without. */
  public static void write(Location file, Object value) {
    file.write(print(value).getBytes(StandardCharsets.UTF_8), false);
  }

  public static void writeSynced(Location file, Object value) {
    file.write(print(value).getBytes(StandardCharsets.UTF_8), true);
  }
}
