package io.hudijoin.cut;

import io.hudijoin.codec.Json;
import io.hudijoin.storage.Location;
import java.io.Serializable;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * What the parts of a job say as a checkpoint's barrier passes them: a source, where it stands, and
 * any part, why its rows are not whole. They say it before they acknowledge the checkpoint, so a
 * committer that hears of its completion finds every note. One that a dead attempt has left under
 * the same number is replaced, or only adds a doubt.
 */
public record CutNotes(Location folder) implements Serializable {
  /** A committer reads the notes of a checkpoint before the one after next can complete. */
  public static final int CHECKPOINTS_KEPT = 4;

  /** It has one of the two. */
  record Note(Position position, Doubt doubt) {}

  public void stand(long checkpoint, Position position) {
    Json.write(file(checkpoint, "at", position.source()), new Note(position, null));
  }

  /** Synced, since a doubt that is lost would pass for none. */
  public void doubt(long checkpoint, String part, int task, Doubt why) {
    Json.writeSynced(file(checkpoint, Integer.toString(task), part), new Note(null, why));
  }

  /** For a checkpoint that is complete. */
  public boolean hasDoubt(long checkpoint, String part) {
    return read(checkpoint, Set.of(part)).stream().anyMatch(note -> note.doubt != null);
  }

  /** For a checkpoint that is complete. It also deletes the notes that nobody needs any more. */
  List<Note> read(long checkpoint, Set<String> parts) {
    List<Note> notes = new ArrayList<>();
    for (String name : folder.names()) {
      String[] words = name.split("[+]", 3);
      if (!name.matches("\\d+[+].*\\.json")) {
        continue;
      }
      long of = Long.parseLong(words[0]);
      String part = URLDecoder.decode(words[2].replaceAll("\\.json$", ""), StandardCharsets.UTF_8);
      if (of == checkpoint && parts.contains(part)) {
        Json.read(folder.resolve(name), Note.class).ifPresent(notes::add);
      } else if (of < checkpoint - CHECKPOINTS_KEPT) {
        folder.resolve(name).delete();
      }
    }
    return notes;
  }

  private Location file(long checkpoint, String author, String part) {
    return folder.resolve(
        checkpoint
            + "+"
            + author
            + "+"
            + URLEncoder.encode(part, StandardCharsets.UTF_8)
            + ".json");
  }
}
