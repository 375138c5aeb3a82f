package io.hudijoin.progress;

import io.hudijoin.codec.Json;
import io.hudijoin.cut.CutNotes;
import io.hudijoin.storage.Location;
import java.io.Serializable;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** The folder of the job's record where each source, join and table posts its latest entry. */
public record ProgressStore(String folder) implements Serializable {
  public static ProgressStore of(Location record) {
    return new ProgressStore(record.resolve("progress").toString());
  }

  /** The id under which a table's committer posts. */
  public static String table(String name) {
    return "write:" + name;
  }

  /** The id of the latest time as of which a table holds all that its sources held. */
  public static String asOf(String table) {
    return "as-of:" + table;
  }

  /** The same, counted in the job's checkpoints. */
  public static String asOfCheckpoint(String table) {
    return asOf(table) + ":checkpoint";
  }

  /** The id of counts that are newer than the last checkpoint, and only for show. */
  public static String live(String id) {
    return "live:" + id;
  }

  /** The entries of the compactors that stand still. It is empty while all is well. */
  public ProgressStore still() {
    return new ProgressStore(new Location(folder).resolve("still").toString());
  }

  /** The entries of each {@link RowMeter}. */
  public ProgressStore meters() {
    return new ProgressStore(new Location(folder).resolve("meters").toString());
  }

  public CutNotes cuts() {
    return new CutNotes(new Location(folder).resolve("cuts"));
  }

  /** It is there once the job hands a source its table's changes, and the files are not needed. */
  public Location fedNote(String source) {
    return file(source + ":fed");
  }

  /** The checkpoint from which on that is so. */
  public Optional<Long> fedSince(String source) {
    return Json.read(fedNote(source), Long.class);
  }

  public List<String> ids() {
    return new Location(folder)
        .names().stream()
            .filter(name -> name.endsWith(".json"))
            .map(name -> URLDecoder.decode(name.replaceAll("\\.json$", ""), StandardCharsets.UTF_8))
            .toList();
  }

  public void post(String id, ProgressEntry entry) {
    Json.write(file(id), entry);
  }

  public ProgressEntry read(String id) {
    return Json.read(file(id), ProgressEntry.class).orElse(ProgressEntry.NONE);
  }

  /** Deletes the entries of some parts, the live ones too. */
  public void remove(Predicate<String> ids) {
    for (String name : new Location(folder).names()) {
      String id = URLDecoder.decode(name, StandardCharsets.UTF_8);
      if (ids.test(id.replaceAll("^live:|\\.json$", ""))) {
        new Location(folder).resolve(name).delete();
      }
    }
  }

  public Location file(String id) {
    return new Location(folder).resolve(URLEncoder.encode(id, StandardCharsets.UTF_8) + ".json");
  }
}
