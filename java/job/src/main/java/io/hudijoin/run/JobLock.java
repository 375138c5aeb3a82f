package io.hudijoin.run;

import io.hudijoin.Refusal;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Lets one run at a time write to a record or a table. The system frees it when the process dies.
 */
final class JobLock implements AutoCloseable {
  /** Closing any channel to a file drops the process's lock on it, so ours are not opened twice. */
  private static final Set<Path> HELD_HERE = ConcurrentHashMap.newKeySet();

  private final Path file;
  private final FileChannel channel;

  private JobLock(Path file, FileChannel channel) {
    this.file = file;
    this.channel = channel;
  }

  static Path file(Path folder) {
    return folder.resolve("lock");
  }

  /** Refuses with the words {@code ifHeld} if another run has the folder. */
  static synchronized JobLock acquire(Path folder, String ifHeld) throws IOException {
    Path file = file(Files.createDirectories(folder).toRealPath());
    if (!HELD_HERE.contains(file)) {
      FileChannel channel =
          FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      if (channel.tryLock() != null) {
        HELD_HERE.add(file);
        return new JobLock(file, channel);
      }
      channel.close();
    }
    throw new Refusal(
        ifHeld + ": its lock " + file + " is held.", "stop that run first, with `hudijoin stop`.");
  }

  @Override
  public void close() throws IOException {
    if (channel.isOpen()) {
      channel.close();
      HELD_HERE.remove(file);
    }
  }
}
