package io.hudijoin.storage;

import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.PathFilter;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.functional.RemoteIterators;

/**
 * Hadoop's local file system without its two costs per file: a checksum file, and a forked {@code
 * chmod}. Files get the permissions of the process's umask, and are synced as they are closed.
 */
public final class LocalFiles extends RawLocalFileSystem {
  @Override
  public String getScheme() {
    return "file";
  }

  @Override
  protected OutputStream createOutputStreamWithMode(
      Path path, boolean append, FsPermission permission) throws IOException {
    return new SyncedFile(pathToFile(path), append);
  }

  @Override
  public void setPermission(Path path, FsPermission permission) {}

  /** Hadoop's own forks {@code ls} for each file's owner, and each commit lists its markers so. */
  @Override
  protected RemoteIterator<LocatedFileStatus> listLocatedStatus(Path folder, PathFilter filter)
      throws IOException {
    List<LocatedFileStatus> found = new ArrayList<>();
    for (FileStatus each : listStatus(folder, filter)) {
      FileStatus plain =
          new FileStatus(
              each.getLen(),
              each.isDirectory(),
              1,
              each.getBlockSize(),
              each.getModificationTime(),
              each.getPath());
      found.add(new LocatedFileStatus(plain, null));
    }
    return RemoteIterators.remoteIteratorFromIterable(found);
  }
}
