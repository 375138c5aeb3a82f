package io.hudijoin.storage.fencing;

import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.storage.Location;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;

/**
 * Lets one run at a time write to a folder. Within one machine it is a file lock, which the system
 * frees when the process dies. Wherever another machine may come in, it is a {@link Lease}.
 */
public final class JobLock implements AutoCloseable {
  /** Closing any channel to a file drops the process's lock on it, so ours are not opened twice. */
  private static final Set<Path> HELD_HERE = ConcurrentHashMap.newKeySet();

  /** {@link #isHeld} takes a free lock for an instant, which must not turn a run away. */
  private static final int TRIES = 20;

  private static final long RETRY_NANOS = 10_000_000;

  private Path file;
  private FileChannel channel;
  private Lease lease;

  private JobLock() {}

  public static Location file(Location folder) {
    return folder.resolve("lock");
  }

  public static Location leaseFolder(Location folder) {
    return folder.resolve("lease");
  }

  /**
   * Refuses with the words {@code ifHeld} if another run has the folder.
   *
   * @param onCluster whether the run goes on in other processes
   */
  public static JobLock acquire(Location folder, boolean onCluster, String ifHeld)
      throws IOException {
    JobLock lock = new JobLock();
    try {
      if (folder.isLocal() && !lock.lockFile(folder)) {
        throw held(ifHeld, file(folder));
      }
      Location leased = leaseFolder(folder);
      // A run on a cluster may hold a local folder, or may wake up to find it taken.
      if (onCluster || !folder.isLocal() || leased.exists()) {
        lock.lease = Lease.acquire(leased).orElseThrow(() -> held(ifHeld, leased));
      }
      return lock;
    } catch (IOException | RuntimeException e) {
      lock.close();
      throw e;
    }
  }

  public static boolean wasEverTaken(Location folder) {
    return file(folder).exists() || leaseFolder(folder).exists();
  }

  /** Whether a run of any process has the folder now. It needs no right to write. */
  public static boolean isHeld(Location folder) {
    return folder.isLocal() && isFileLocked(folder) || Lease.looksHeld(leaseFolder(folder));
  }

  public static Refusal held(String ifHeld, Location lock) {
    return Cause.RUN_STATE.refusal(
        ifHeld + ": its lock " + lock + " is held.", "stop that run first, with `hudijoin stop`.");
  }

  public Optional<Lease> lease() {
    return Optional.ofNullable(lease);
  }

  @Override
  public void close() throws IOException {
    try {
      lease().ifPresent(Lease::close);
    } finally {
      if (channel != null && channel.isOpen()) {
        channel.close();
        HELD_HERE.remove(file);
      }
    }
  }

  private boolean lockFile(Location folder) throws IOException {
    Path real = Files.createDirectories(Path.of(folder.path())).toRealPath();
    file = Path.of(file(Location.of(real)).path());
    synchronized (HELD_HERE) {
      if (HELD_HERE.contains(file)) {
        return false;
      }
      channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      for (int tries = 0; tries < TRIES; tries++) {
        if (channel.tryLock() != null) {
          return HELD_HERE.add(file);
        }
        LockSupport.parkNanos(RETRY_NANOS);
      }
      channel.close();
      return false;
    }
  }

  private static boolean isFileLocked(Location folder) {
    try {
      Path file = Path.of(file(folder).path()).toRealPath();
      synchronized (HELD_HERE) {
        if (HELD_HERE.contains(file)) {
          return true;
        }
        try (FileChannel probe = FileChannel.open(file, StandardOpenOption.READ)) {
          return probe.tryLock(0, Long.MAX_VALUE, true) == null;
        }
      }
    } catch (NoSuchFileException neverLocked) {
      return false;
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot test " + file(folder) + ": " + e, e);
    }
  }
}
