package io.hudijoin.hudi;

import io.hudijoin.SyncedFile;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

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
}
