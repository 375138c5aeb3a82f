package io.hudijoin.run;

import io.hudijoin.SyncedFile;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;

/**
 * A job's checkpoints and savepoints, found by listing, so that no death can lose track of them.
 */
record SavedStates(Path record) {
  /** Flink gives a state this file, by a rename, when it is complete. */
  private static final String METADATA = "_metadata";

  private static final Pattern UUID = Pattern.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");

  Path checkpoints() {
    return record.resolve("checkpoints");
  }

  Path savepoints() {
    return record.resolve("savepoints");
  }

  /** A complete checkpoint or savepoint. */
  record Saved(Path folder, CheckpointMetadata metadata) {
    long checkpoint() {
      return metadata.getCheckpointId();
    }
  }

  /** A running job replaces one by the next, so a single look could miss both. */
  Set<Path> complete() throws IOException {
    Set<Path> earlier;
    Set<Path> found = null;
    do {
      earlier = found;
      found =
          folders().stream()
              .filter(folder -> Files.exists(folder.resolve(METADATA)))
              .collect(Collectors.toSet());
    } while (!found.equals(earlier));
    return found;
  }

  /** It changes nothing, and the job may be running. */
  Optional<Saved> newest() throws IOException {
    while (true) {
      Set<Path> complete = complete();
      try {
        List<Saved> all = new ArrayList<>();
        for (Path folder : complete) {
          all.add(new Saved(folder, metadata(folder)));
        }
        return all.stream().max(Comparator.comparingLong(Saved::checkpoint));
      } catch (IOException e) {
        if (complete.equals(complete())) {
          throw e;
        }
      }
    }
  }

  /**
   * Takes the operators with some uids out of the newest state, which then resumes without them.
   */
  void drop(Predicate<String> uids) throws IOException {
    Path folder = claimNewest().orElseThrow();
    CheckpointMetadata all = metadata(folder);
    List<OperatorState> kept =
        all.getOperatorStates().stream()
            .filter(state -> state.getOperatorUid().filter(uids).isEmpty())
            .toList();
    if (kept.size() < all.getOperatorStates().size()) {
      Path draft = folder.resolve(METADATA + ".draft");
      try (OutputStream out = new SyncedFile(draft.toFile(), false)) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        Checkpoints.storeCheckpointMetadata(
            new CheckpointMetadata(
                all.getCheckpointId(), kept, all.getMasterStates(), all.getCheckpointProperties()),
            bytes);
        bytes.writeTo(out);
      }
      Files.move(draft, folder.resolve(METADATA), StandardCopyOption.ATOMIC_MOVE);
    }
  }

  /** Returns the newest complete state, and deletes what a kill kept Flink from deleting. */
  Optional<Path> claimNewest() throws IOException {
    Optional<Path> newest = newest().map(Saved::folder);
    for (Path parent : List.of(checkpoints(), savepoints())) {
      if (Files.isDirectory(parent)) {
        sweep(parent, newest);
      }
    }
    return newest;
  }

  /**
   * A state shares files with older checkpoints and savepoints. Each is named by a UUID, which the
   * metadata spells out, whatever kind of handle refers to it.
   */
  private static void sweep(Path parent, Optional<Path> kept) throws IOException {
    Set<String> named = Set.of();
    if (kept.isPresent()) {
      String metadata = Files.readString(kept.get().resolve(METADATA), StandardCharsets.ISO_8859_1);
      named = UUID.matcher(metadata).results().map(MatchResult::group).collect(Collectors.toSet());
    }
    try (Stream<Path> all = Files.walk(parent)) {
      for (Path each : all.sorted(Comparator.reverseOrder()).toList()) {
        String name = each.getFileName().toString();
        if (kept.filter(each::startsWith).isPresent()) {
          continue;
        }
        if (Files.isDirectory(each)) {
          if (each.toFile().list().length == 0) {
            Files.delete(each);
          }
        } else if (!named.contains(name)) {
          Files.delete(each);
        }
      }
    }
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

  private static CheckpointMetadata metadata(Path folder) throws IOException {
    try (DataInputStream in =
        new DataInputStream(
            new ByteArrayInputStream(Files.readAllBytes(folder.resolve(METADATA))))) {
      return Checkpoints.loadCheckpointMetadata(
          in, SavedStates.class.getClassLoader(), folder.toString());
    }
  }
}
