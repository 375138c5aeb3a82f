package io.hudijoin.storage.fencing;

import io.hudijoin.error.Refusal;
import io.hudijoin.storage.Hadoop;
import io.hudijoin.storage.LocalFiles;
import java.io.IOException;
import java.net.URI;
import org.apache.flink.util.function.ThrowingRunnable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;

/** The file system that Hudi and embedded Flink are given. Each change passes the {@link Fence}. */
public final class FencedFiles extends FilterFileSystem {
  @Override
  public void initialize(URI uri, Configuration settings) throws IOException {
    boolean local = uri.getScheme() == null || uri.getScheme().equals("file");
    fs = local ? new LocalFiles() : Hadoop.client(uri);
    if (local) {
      fs.initialize(uri, settings);
    }
  }

  @Override
  public String getScheme() {
    return fs.getScheme();
  }

  @Override
  public FSDataOutputStream create(
      Path path,
      FsPermission permission,
      boolean overwrite,
      int bufferBytes,
      short replication,
      long blockBytes,
      Progressable progress)
      throws IOException {
    check(path);
    FSDataOutputStream file =
        fs.create(path, permission, overwrite, bufferBytes, replication, blockBytes, progress);
    return new FSDataOutputStream(file, null) {
      private boolean closed;

      @Override
      public void close() throws IOException {
        if (!closed) {
          closed = true;
          finish(path, file);
        }
      }
    };
  }

  @Override
  public FSDataOutputStream append(Path path, int bufferBytes, Progressable progress)
      throws IOException {
    check(path);
    return fs.append(path, bufferBytes, progress);
  }

  @Override
  public boolean rename(Path from, Path to) throws IOException {
    check(to);
    return fs.rename(from, to);
  }

  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    check(path);
    return fs.delete(path, recursive);
  }

  /** The client behind it is shared. */
  @Override
  public void close() {}

  private void finish(Path path, FSDataOutputStream out) throws IOException {
    try (out) {
      if (Hadoop.isObjectStore(fs)) {
        checkOr(path, out::abort);
      }
    }
    // The rollback of its instant may be over, and once that is archived the file would pass for
    // committed. Only in a replacement does another attempt write to that instant, and its commit
    // checks its files.
    if (path.getName().contains(".log.")) {
      checkOr(path, () -> fs.delete(path, false));
    }
  }

  private void checkOr(Path path, ThrowingRunnable<IOException> undo) throws IOException {
    try {
      check(path);
    } catch (Refusal fenced) {
      undo.run();
      throw fenced;
    }
  }

  private static void check(Path path) {
    Fence.check(path.toString());
  }
}
