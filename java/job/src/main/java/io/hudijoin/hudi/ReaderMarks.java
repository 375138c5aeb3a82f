package io.hudijoin.hudi;

import io.hudijoin.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Each source that reads a table leaves its checkpointed position there, for the housekeeper. */
public final class ReaderMarks {
  private ReaderMarks() {}

  /** Asks the table to keep all that a reader needs to go on from {@code commit}. */
  public static void leave(TableSpec table, String reader, Commit commit) {
    Json.write(folder(table.path()).resolve(reader + ".json"), commit);
  }

  public static void release(String table, String reader) throws IOException {
    Files.deleteIfExists(folder(table).resolve(reader + ".json"));
  }

  static List<Commit> all(TableSpec table) {
    List<Commit> marks = new ArrayList<>();
    try (DirectoryStream<Path> files = Files.newDirectoryStream(folder(table.path()), "*.json")) {
      files.forEach(file -> Json.read(file, Commit.class).ifPresent(marks::add));
    } catch (NoSuchFileException e) {
      return List.of();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return marks;
  }

  private static Path folder(String table) {
    return TableInfo.folder(table).resolve("readers");
  }
}
