package io.hudijoin.storage;

import io.hudijoin.storage.fencing.Fence;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.util.function.FunctionWithException;

/**
 * A file or a folder on a local disk, on HDFS or on S3. A file is seen whole or not at all, and a
 * folder needs no creating. Every change passes the {@link Fence}.
 *
 * @param path absolute, or a URL whose path is not percent-encoded
 */
public record Location(String path) implements Serializable {
  /** What a folder holds. */
  public record Entry(Location location, boolean isFolder) {}

  public static Location of(Path local) {
    return new Location(local.toString());
  }

  public Location resolve(String name) {
    return new Location(path.endsWith("/") ? path + name : path + "/" + name);
  }

  public Location parent() {
    return new Location(path.substring(0, path.lastIndexOf('/')));
  }

  public String name() {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  public boolean isLocal() {
    return !path.matches("(?s)\\w+://.*");
  }

  /** With a scheme, as Flink wants it. */
  public String url() {
    return isLocal() ? "file://" + path : path;
  }

  public boolean exists() {
    return call("look for", store -> store.exists(this));
  }

  /** Empty if there is no such file. */
  public Optional<byte[]> read() {
    return call("read", store -> store.read(this));
  }

  public Optional<String> readText() {
    return read().map(bytes -> new String(bytes, StandardCharsets.UTF_8));
  }

  /** For a file that is never replaced. */
  public InputStream open() throws IOException {
    return store().open(this);
  }

  /** {@code synced} makes a local file outlive a crash of the machine, as the others always do. */
  public Draft draft(boolean synced) throws IOException {
    Fence.check(path);
    return store().draft(this, synced);
  }

  public void write(byte[] content, boolean synced) {
    try (Draft draft = draft(synced)) {
      draft.write(content);
      draft.publish();
    } catch (IOException e) {
      throw failure("write", e);
    }
  }

  /** Empty if there is no such folder. Drafts are left out. */
  public List<Entry> list() {
    return call("list", store -> store.list(this)).stream()
        .filter(entry -> !Draft.isOne(entry.location))
        .toList();
  }

  public List<String> names() {
    return list().stream().map(entry -> entry.location.name()).toList();
  }

  /** At any depth. Drafts are left out. */
  public Stream<Location> files() {
    return list().stream()
        .flatMap(entry -> entry.isFolder ? entry.location.files() : Stream.of(entry.location));
  }

  /** Deletes the file, or the folder with all in it, if there is one. */
  public void delete() {
    Fence.check(path);
    try {
      store().delete(this);
    } catch (IOException e) {
      throw failure("delete", e);
    }
  }

  /**
   * An empty folder on this machine, for working files. It is this one if that is local, so that
   * the next run can clear what a kill leaves.
   */
  public Path scratch() throws IOException {
    if (!isLocal()) {
      return Files.createTempDirectory("hudijoin-" + name() + "-");
    }
    delete();
    return Files.createDirectories(Path.of(path));
  }

  /** Deletes what kills have left in the folder, at any depth. Nothing may be writing there. */
  public void deleteDrafts() {
    for (Entry entry : call("list", store -> store.list(this))) {
      if (entry.isFolder) {
        entry.location.deleteDrafts();
      } else if (Draft.isOne(entry.location)) {
        entry.location.delete();
      }
    }
  }

  @Override
  public String toString() {
    return path;
  }

  private FileStore store() {
    return isLocal() ? new LocalStore() : new HadoopStore();
  }

  private <T> T call(String verb, FunctionWithException<FileStore, T, IOException> call) {
    try {
      return call.apply(store());
    } catch (IOException e) {
      throw failure(verb, e);
    }
  }

  private UncheckedIOException failure(String verb, IOException cause) {
    String why = cause.toString().lines().findFirst().orElseThrow();
    return new UncheckedIOException("Cannot %s %s: %s".formatted(verb, path, why), cause);
  }
}
