package io.hudijoin.run;

import io.hudijoin.Refusal;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Lets one run of a job write at a time. The system frees it when the process dies. */
final class JobLock implements AutoCloseable {
  /** Closing any channel to a file drops the process's lock on it, so ours are not opened twice. */
  private static final Set<Path> HELD_HERE = ConcurrentHashMap.newKeySet();

  private final Path file;
  private final FileChannel channel;

  private JobLock(Path file, FileChannel channel) {
    this.file = file;
    this.channel = channel;
  }

  static synchronized JobLock acquire(Path folder, String job) throws IOException {
    Path file = Files.createDirectories(folder).toRealPath().resolve("lock");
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
        "Job " + job + " is running already: its lock " + file + " is held.",
        "stop that run first.");
  }

  @Override
  public void close() throws IOException {
    channel.close();
    HELD_HERE.remove(file);
  }
}
