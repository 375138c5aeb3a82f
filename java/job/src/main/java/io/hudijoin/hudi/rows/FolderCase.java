package io.hudijoin.hudi.rows;

import io.hudijoin.error.Cause;
import io.hudijoin.hudi.TableInfo;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.storage.Location;
import java.text.Normalizer;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;

/**
 * Keeps two partitions out of one folder, on a disk that does not tell upper case from lower. Such
 * a disk lists a folder as it was first spelt.
 */
public final class FolderCase {
  private final TableSpec table;
  private final boolean ignored;
  private final Set<Location> listed = new HashSet<>();

  public FolderCase(TableSpec table) {
    this.table = table;
    Location root = new Location(table.path());
    ignored =
        table.info().layout().partitioned() && root.isLocal() && root.resolve(".HOODIE").exists();
  }

  public void requireOwn(String partition) {
    if (!ignored) {
      return;
    }
    Location parent = new Location(table.path());
    for (String name : partition.split("/")) {
      Location folder = parent.resolve(name);
      if (!listed.contains(folder) && folder.exists()) {
        parent.names().forEach(other -> requireApart(composed(name), composed(other)));
        listed.add(folder);
      }
      parent = folder;
    }
  }

  private void requireApart(String name, String other) {
    if (!name.equals(other) && folded(name).equals(folded(other))) {
      TableInfo info = table.info();
      throw info.refusal(
          Cause.ENVIRONMENT,
          "The partitions %s and %s of table %s would share a folder, since the file system of %s does not tell upper case from lower."
              .formatted(other, name, info.name(), table.path()),
          "partition by a new column that holds LOWER() of this one, and submit again.");
    }
  }

  /** Some disks list a name with its accents apart. */
  private static String composed(String name) {
    return Normalizer.normalize(name, Normalizer.Form.NFC);
  }

  private static String folded(String name) {
    return name.toUpperCase(Locale.ROOT).toLowerCase(Locale.ROOT);
  }
}
