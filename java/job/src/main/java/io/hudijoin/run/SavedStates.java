package io.hudijoin.run;

import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.util.FileUtils;

/**
 * A job's checkpoints and savepoints, found by listing, so that no death can lose track of them.
 */
record SavedStates(Path record) {
  /** Flink gives a state this file, by a rename, when it is complete. */
  private static final String METADATA = "_metadata";

  Path checkpoints() {
    return record.resolve("checkpoints");
  }

  Path savepoints() {
    return record.resolve("savepoints");
  }

  boolean any() throws IOException {
    return folders().stream().anyMatch(folder -> Files.exists(folder.resolve(METADATA)));
  }

  /**
   * Returns the newest complete state, and deletes checkpoints that a kill kept Flink from
   * deleting.
   */
  Optional<Path> claimNewest() throws IOException {
    NavigableMap<Long, Path> complete = new TreeMap<>();
    for (Path folder : folders()) {
      if (Files.exists(folder.resolve(METADATA))) {
        complete.put(checkpointId(folder), folder);
      }
    }
    Optional<Path> newest = Optional.ofNullable(complete.lastEntry()).map(Map.Entry::getValue);
    for (Path folder : folders()) {
      // Later checkpoints can share the files of a savepoint, so those are left to Flink.
      if (folder.startsWith(checkpoints()) && !newest.equals(Optional.of(folder))) {
        FileUtils.deleteDirectory(folder.toFile());
      }
    }
    return newest;
  }

  private List<Path> folders() throws IOException {
    List<Path> found = new ArrayList<>();
    for (Path parent : List.of(checkpoints(), savepoints())) {
      if (Files.isDirectory(parent)) {
        try (DirectoryStream<Path> folders =
            Files.newDirectoryStream(parent, "{chk,savepoint}-*")) {
          folders.forEach(found::add);
        }
      }
    }
    return found;
  }

  private static long checkpointId(Path folder) throws IOException {
    try (DataInputStream in = new DataInputStream(Files.newInputStream(folder.resolve(METADATA)))) {
      return Checkpoints.loadCheckpointMetadata(
              in, SavedStates.class.getClassLoader(), folder.toString())
          .getCheckpointId();
    }
  }
}
