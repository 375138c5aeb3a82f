package io.hudijoin.codec;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.exc.InvalidTypeIdException;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import io.hudijoin.error.Refusal;
import io.hudijoin.storage.Location;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.commons.io.function.Uncheck;

/**
 * JSON text, and small JSON files that a reader sees whole or not at all.
 *
 * <p>A field, a kind or a constant that the record's class lacks is refused, since a later release
 * has stored it and would need it kept. A field that the text lacks is null or zero. So a class
 * that gives a released field up must name it in {@code JsonIgnoreProperties}.
 */
public final class Json {
  private static final ObjectMapper MAPPER = new ObjectMapper();

  private Json() {}

  public static <T> T parse(String text, Class<T> type) {
    try {
      return MAPPER.readValue(text, type);
    } catch (IOException e) {
      throw unreadable("A stored " + type.getSimpleName(), e);
    }
  }

  public static String print(Object value) {
    return Uncheck.apply(MAPPER::writeValueAsString, value);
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
      throw unreadable("The file " + file, e);
    }
  }

  /** For a file that a job can do without. */
  public static void write(Location file, Object value) {
    file.write(print(value).getBytes(StandardCharsets.UTF_8), false);
  }

  public static void writeSynced(Location file, Object value) {
    file.write(print(value).getBytes(StandardCharsets.UTF_8), true);
  }

  private static RuntimeException unreadable(String what, IOException cause) {
    String unknown;
    if (cause instanceof UnrecognizedPropertyException field) {
      unknown = "the field " + field.getPropertyName();
    } else if (cause instanceof InvalidTypeIdException kind && kind.getTypeId() != null) {
      unknown = "the kind " + kind.getTypeId();
    } else if (cause instanceof MismatchedInputException value && !value.getPath().isEmpty()) {
      unknown =
          value.getPath().stream()
              .map(step -> Objects.toString(step.getFieldName(), "" + step.getIndex()))
              .collect(Collectors.joining(".", "a value of ", ""));
    } else {
      return new UncheckedIOException(what + " cannot be read", cause);
    }
    return Refusal.laterFormat(
        "%s has %s that this hudijoin does not know, so it".formatted(what, unknown));
  }
}
