package io.hudijoin.storage;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;

/** One kind of file system, with the meanings that {@link Location} gives these methods. */
interface FileStore {
  boolean exists(Location location) throws IOException;

  Optional<byte[]> read(Location file) throws IOException;

  InputStream open(Location file) throws IOException;

  Draft draft(Location file, boolean synced) throws IOException;

  List<Location.Entry> list(Location folder) throws IOException;

  void delete(Location location) throws IOException;
}
