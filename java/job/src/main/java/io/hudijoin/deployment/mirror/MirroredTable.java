package io.hudijoin.deployment.mirror;

import io.hudijoin.codec.Json;
import io.hudijoin.description.JobDefinition.Mirror;
import io.hudijoin.description.JobDefinition.MySqlLogin;
import io.hudijoin.description.JobDefinition.MySqlTable;
import io.hudijoin.description.JobDescription.FromMySql;
import io.hudijoin.description.JobDescription.Write;
import io.hudijoin.description.Skipped;
import io.hudijoin.description.StorableNames;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Failure;
import io.hudijoin.storage.Location;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.commons.io.function.Uncheck;

/**
 * A table that a mirror() stands for.
 *
 * @param definition as in {@link Skipped}. It is 0 for a table that is deployed
 */
record MirroredTable(MySqlLogin login, MySqlTable source, Write write, int definition) {
  static MirroredTable of(
      MySqlLogin login, Mirror mirror, String table, String name, int definition) {
    Map<?, ?> input =
        Json.parse(Json.print(new FromMySql(login.id(), mirror.database(), table)), Map.class);
    Write write = Json.with(mirror.write(), "input", input);
    write = Json.with(Json.with(write, "name", name), "path", folder(mirror, name));
    return new MirroredTable(login, mirror.table().named(table), write, definition);
  }

  /** With links followed, as in the paths that a job reads. */
  private static String folder(Mirror mirror, String name) {
    String folder = mirror.write().path() + "/" + name;
    boolean isLink = new Location(folder).isLocal() && Files.isSymbolicLink(Path.of(folder));
    return isLink ? Uncheck.get(new File(folder)::getCanonicalPath) : folder;
  }

  String name() {
    return write.name();
  }

  /** Whether a mirror() would call it by its name, if that matched it. */
  boolean isNamedBy(MySqlLogin owner, Mirror mirror) {
    return login.id().equals(owner.id())
        && source.database().equals(mirror.database())
        && StorableNames.isNameOf(name(), mirror.prefix(), source.name());
  }

  /** Whether it and another table would lie in one folder, or one within the other. */
  boolean overlaps(Write other) {
    String own = write.path() + "/";
    String theirs = other.path() + "/";
    return own.startsWith(theirs) || theirs.startsWith(own);
  }

  Skipped skipped(String found, String fix) {
    return new Skipped(source.toString(), definition, source + " is not mirrored. " + found, fix);
  }

  Failure dropped() {
    return Failure.of(
        Cause.DROPPED
            .refusal(
                "MySQL table %s has been dropped or renamed, and its mirror keeps its rows."
                    .formatted(source),
                "none is needed. If it comes back, it is mirrored again.")
            .about(source.toString()));
  }
}
