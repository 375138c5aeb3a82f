package io.hudijoin.deployment;

import io.hudijoin.storage.Location;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.core.fs.Path;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;
import org.apache.flink.runtime.state.IncrementalKeyedStateHandle.HandleAndLocalPath;
import org.apache.flink.runtime.state.IncrementalRemoteKeyedStateHandle;
import org.apache.flink.runtime.state.filesystem.FileStateHandle;
import org.apache.flink.runtime.state.filesystem.RelativeFileStateHandle;

/**
 * A job's checkpoints and savepoints, found by listing, so that no death can lose track of them.
 */
public record SavedStates(Location record) {
  /**
   * The operator that hosts the control plane on a cluster. An embedded run has none, so each run
   * starts by dropping its empty state.
   */
  public static final String CONTROL_UID = "keeper";

  /** Saved state is laid out by this number. */
  public static final int KEY_GROUPS = 720;

  /** Flink gives a state this file, by a rename, when it is complete. */
  private static final String METADATA = "_metadata";

  private static final Pattern UUID = Pattern.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");

  public Location checkpoints() {
    return record.resolve("checkpoints");
  }

  public Location savepoints() {
    return record.resolve("savepoints");
  }

  /** A complete checkpoint or savepoint. */
  public record Saved(Location folder, CheckpointMetadata metadata) {
    long checkpoint() {
      return metadata.getCheckpointId();
    }
  }

  /** A running job replaces one by the next, so a single look could miss both. */
  public Set<Location> complete() {
    Set<Location> earlier;
    Set<Location> found = null;
    do {
      earlier = found;
      found =
          Stream.of(checkpoints(), savepoints())
              .flatMap(parent -> parent.list().stream())
              .map(Location.Entry::location)
              .filter(folder -> folder.name().matches("(chk|savepoint)-.*"))
              .filter(folder -> folder.resolve(METADATA).exists())
              .collect(Collectors.toSet());
    } while (!found.equals(earlier));
    return found;
  }

  /** It changes nothing, and the job may be running. */
  public Optional<Saved> newest() throws IOException {
    while (true) {
      Set<Location> complete = complete();
      try {
        List<Saved> all = new ArrayList<>();
        for (Location folder : complete) {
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
    Location folder = claimNewest().orElseThrow();
    CheckpointMetadata all = metadata(folder);
    List<OperatorState> kept =
        all.getOperatorStates().stream()
            .filter(state -> state.getOperatorUid().filter(uids).isEmpty())
            .map(SavedStates::chainable)
            .toList();
    if (kept.size() < all.getOperatorStates().size()
        || all.getOperatorStates().stream().anyMatch(state -> chainable(state) != state)) {
      rewrite(folder, all, kept);
    }
  }

  private static void rewrite(
      Location folder, CheckpointMetadata was, Collection<OperatorState> operators)
      throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Checkpoints.storeCheckpointMetadata(
        new CheckpointMetadata(
            was.getCheckpointId(), operators, was.getMasterStates(), was.getCheckpointProperties()),
        bytes);
    folder.resolve(METADATA).write(bytes.toByteArray(), true);
  }

  /**
   * Format 1 gave a committer and a finisher one key group. They have no keyed state, and can share
   * a task only with operators that have as many groups as they do.
   */
  private static OperatorState chainable(OperatorState state) {
    String uid = state.getOperatorUid().orElse("");
    if (state.getMaxParallelism() > 1 || !uid.matches("(?s)write:.*:(committer|finisher)")) {
      return state;
    }
    OperatorState wider =
        new OperatorState(
            state.getOperatorName().orElse(null), uid, state.getOperatorID(), 1, KEY_GROUPS);
    state.getSubtaskStates().forEach(wider::putState);
    return wider;
  }

  /** Returns the newest complete state, and deletes what a kill kept Flink from deleting. */
  public Optional<Location> claimNewest() throws IOException {
    Optional<Saved> saved = newest();
    if (saved.isPresent()) {
      findSavepointFiles(saved.get());
    }
    Optional<Location> newest = saved.map(Saved::folder);
    Set<String> named = newest.isPresent() ? filesNamedBy(newest.get()) : Set.of();
    for (Location parent : List.of(checkpoints(), savepoints())) {
      sweep(parent, each -> newest.equals(Optional.of(each)) || named.contains(each.name()));
    }
    return newest;
  }

  /**
   * A run's checkpoints go on using the files of the savepoint that it has started from. Flink 2.2
   * notes only their names, and would look for them in the checkpoint's own folder (FLINK-39964).
   */
  private void findSavepointFiles(Saved state) throws IOException {
    Map<String, Location> files =
        savepoints().list().stream()
            .filter(entry -> entry.isFolder() && !entry.location().equals(state.folder))
            .flatMap(entry -> entry.location().list().stream())
            .map(Location.Entry::location)
            .collect(Collectors.toMap(Location::name, file -> file, (one, other) -> one));
    List<List<HandleAndLocalPath>> shared =
        state.metadata.getOperatorStates().stream()
            .flatMap(operator -> operator.getStates().stream())
            .flatMap(task -> task.getManagedKeyedState().stream())
            .filter(IncrementalRemoteKeyedStateHandle.class::isInstance)
            .map(keyed -> ((IncrementalRemoteKeyedStateHandle) keyed).getSharedState())
            .toList();
    boolean found = false;
    for (List<HandleAndLocalPath> handles : shared) {
      for (int i = 0; i < handles.size(); i++) {
        if (handles.get(i).getHandle() instanceof RelativeFileStateHandle named
            && files.containsKey(named.getRelativePath())) {
          Path path = new Path(files.get(named.getRelativePath()).url());
          FileStateHandle whole = new FileStateHandle(path, named.getStateSize());
          handles.set(i, HandleAndLocalPath.of(whole, handles.get(i).getLocalPath()));
          found = true;
        }
      }
    }
    if (found) {
      rewrite(state.folder, state.metadata, state.metadata.getOperatorStates());
    }
  }

  /**
   * A state shares files with older checkpoints and savepoints. Each is named by a UUID, which the
   * metadata spells out, whatever kind of handle refers to it.
   */
  private static Set<String> filesNamedBy(Location state) throws IOException {
    String metadata = new String(bytes(state), StandardCharsets.ISO_8859_1);
    return UUID.matcher(metadata).results().map(MatchResult::group).collect(Collectors.toSet());
  }

  /** Returns whether anything is left of the folder. */
  private static boolean sweep(Location folder, Predicate<Location> kept) {
    boolean left = false;
    for (Location.Entry entry : folder.list()) {
      if (kept.test(entry.location())) {
        left = true;
      } else if (entry.isFolder()) {
        left |= sweep(entry.location(), kept);
      } else {
        entry.location().delete();
      }
    }
    if (!left) {
      folder.delete();
    }
    return left;
  }

  private static byte[] bytes(Location state) throws IOException {
    Location file = state.resolve(METADATA);
    return file.read().orElseThrow(() -> new NoSuchFileException(file.path()));
  }

  private static CheckpointMetadata metadata(Location folder) throws IOException {
    DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes(folder)));
    return Checkpoints.loadCheckpointMetadata(
        in, SavedStates.class.getClassLoader(), folder.path());
  }
}
