package io.hudijoin;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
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
  public static <T> Optional<T> read(Path file, Class<T> type) {
    try {
      byte[] text = Files.readAllBytes(file);
      return text.length == 0 ? Optional.empty() : Optional.of(MAPPER.readValue(text, type));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read " + file, e);
    }
  }

  /** For a file that a job can do without. */
  public static void write(Path file, Object value) {
    write(file, value, false);
  }

  public static void writeSynced(Path file, Object value) {
    write(file, value, true);
  }

  /** Each file has one writer, so its draft can have a fixed name. */
  private static void write(Path file, Object value, boolean synced) {
    try {
      Files.createDirectories(file.getParent());
      Path draft = file.resolveSibling("." + file.getFileName() + ".draft");
      try (OutputStream out =
          synced ? new SyncedFile(draft.toFile(), false) : Files.newOutputStream(draft)) {
        out.write(MAPPER.writeValueAsBytes(value));
      }
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write " + file, e);
    }
  }
}
