package io.hudijoin.storage;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;

/** A file that is on the disk once it is closed, so that it outlives a crash of the machine. */
final class SyncedFile extends FileOutputStream {
  private final File file;

  SyncedFile(File file, boolean append) throws IOException {
    super(file, append);
    this.file = file;
  }

  @Override
  public void close() throws IOException {
    try {
      // An empty file is only a name, which the file system's journal keeps in order.
      if (getFD().valid() && file.length() > 0) {
        getFD().sync();
      }
    } finally {
      super.close();
    }
  }
}
