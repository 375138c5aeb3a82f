package io.hudijoin.storage;

import io.hudijoin.storage.Location.Entry;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.Path;

/** HDFS or S3, through Hadoop's clients. */
final class HadoopStore implements FileStore {
  private static final int READS = 5;

  @Override
  public boolean exists(Location location) throws IOException {
    return files(location).exists(path(location));
  }

  /** A read fails if the file is replaced meanwhile, and is then tried again. */
  @Override
  public Optional<byte[]> read(Location file) throws IOException {
    for (int reads = 1; ; reads++) {
      InputStream opened;
      try {
        opened = open(file);
      } catch (FileNotFoundException e) {
        return Optional.empty();
      }
      try (opened) {
        return Optional.of(opened.readAllBytes());
      } catch (IOException e) {
        if (reads == READS) {
          throw e;
        }
      }
    }
  }

  @Override
  public InputStream open(Location file) throws IOException {
    return files(file).open(path(file));
  }

  @Override
  public Draft draft(Location file, boolean synced) throws IOException {
    FileSystem files = files(file);
    if (Hadoop.isObjectStore(files)) {
      // An object appears as it is closed, and a rename would be a copy.
      FSDataOutputStream out = files.create(path(file));
      return new Draft(file, out, () -> {}, out::abort);
    }
    Path draft = path(Draft.beside(file));
    FSDataOutputStream out = files.create(draft);
    return new Draft(
        file,
        out,
        () -> FileUtil.rename(files, draft, path(file), Options.Rename.OVERWRITE),
        () -> {
          out.close();
          files.delete(draft, false);
        });
  }

  @Override
  public List<Entry> list(Location folder) throws IOException {
    try {
      return Stream.of(files(folder).listStatus(path(folder)))
          .map(each -> new Entry(folder.resolve(each.getPath().getName()), each.isDirectory()))
          .toList();
    } catch (FileNotFoundException e) {
      return List.of();
    }
  }

  @Override
  public void delete(Location location) throws IOException {
    files(location).delete(path(location), true);
  }

  private static FileSystem files(Location location) throws IOException {
    return Hadoop.client(path(location).toUri());
  }

  private static Path path(Location location) {
    return new Path(location.path());
  }
}
