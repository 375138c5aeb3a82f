package io.hudijoin.runtime.embedded;

import java.io.IOException;
import java.net.URI;
import org.apache.flink.core.fs.FSDataOutputStream;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.FileSystemFactory;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.fs.local.LocalDataOutputStream;
import org.apache.flink.core.fs.local.LocalFileSystem;

/**
 * Flink's local file system, with each file synced as it is closed. Flink syncs a checkpoint's
 * metadata alone, so a crash of the machine could leave a complete checkpoint with empty files.
 * META-INF/services names this class.
 */
public final class CheckpointFiles implements FileSystemFactory {
  @Override
  public String getScheme() {
    return "file";
  }

  @Override
  public FileSystem create(URI uri) {
    return new Synced();
  }

  static final class Synced extends LocalFileSystem {
    @Override
    public FSDataOutputStream create(Path path, WriteMode mode) throws IOException {
      super.create(path, mode).close();
      return new LocalDataOutputStream(pathToFile(path)) {
        private boolean closed;

        @Override
        public synchronized void close() throws IOException {
          try {
            if (!closed) {
              closed = true;
              flush();
              sync();
            }
          } finally {
            super.close();
          }
        }
      };
    }
  }
}
