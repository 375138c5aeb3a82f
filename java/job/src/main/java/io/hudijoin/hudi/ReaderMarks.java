package io.hudijoin.hudi;

import io.hudijoin.codec.Json;
import io.hudijoin.storage.Location;
import java.util.List;

/** Each source that reads a table leaves its checkpointed position there, for the cleaner. */
public final class ReaderMarks {
  private ReaderMarks() {}

  /** Asks the table to keep all that a reader needs to go on from {@code commit}. */
  public static void leave(TableSpec table, String reader, Commit commit) {
    Json.write(folder(table.path()).resolve(reader + ".json"), commit);
  }

  public static void release(String table, String reader) {
    folder(table).resolve(reader + ".json").delete();
  }

  public static List<Commit> all(TableSpec table) {
    return folder(table.path())
        .files()
        .filter(file -> file.name().endsWith(".json"))
        .flatMap(file -> Json.read(file, Commit.class).stream())
        .toList();
  }

  private static Location folder(String table) {
    return TableInfo.folder(table).resolve("readers");
  }
}
