package io.hudijoin.storage;

import io.hudijoin.storage.Location.Entry;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.util.FileUtils;

/** A disk of this machine, or one that is mounted on it. */
final class LocalStore implements FileStore {
  @Override
  public boolean exists(Location location) {
    return Files.exists(path(location));
  }

  @Override
  public Optional<byte[]> read(Location file) throws IOException {
    try {
      return Optional.of(Files.readAllBytes(path(file)));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }

  @Override
  public InputStream open(Location file) throws IOException {
    return Files.newInputStream(path(file));
  }

  @Override
  public Draft draft(Location file, boolean synced) throws IOException {
    Path draft = path(Draft.beside(file));
    Files.createDirectories(draft.getParent());
    OutputStream out =
        synced ? new SyncedFile(draft.toFile(), false) : Files.newOutputStream(draft);
    return new Draft(
        file,
        out,
        () -> Files.move(draft, path(file), StandardCopyOption.ATOMIC_MOVE),
        () -> {
          try (out) {
            Files.deleteIfExists(draft);
          }
        });
  }

  @Override
  public List<Entry> list(Location folder) throws IOException {
    try (Stream<Path> all = Files.list(path(folder))) {
      return all.map(
              each ->
                  new Entry(Location.of(each), Files.isDirectory(each, LinkOption.NOFOLLOW_LINKS)))
          .toList();
    } catch (NoSuchFileException e) {
      return List.of();
    }
  }

  @Override
  public void delete(Location location) throws IOException {
    FileUtils.deleteFileOrDirectory(path(location).toFile());
  }

  private static Path path(Location location) {
    return Path.of(location.path());
  }
}
