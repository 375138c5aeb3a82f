package io.hudijoin.sink.hudi;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Permission;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;

/**
 * Lets so many changes to the files in a folder pass and no more, as a kill or a full disk does. If
 * the last one opened a file, half of that file is lost.
 */
@SuppressWarnings("removal")
final class Death extends SecurityManager implements AutoCloseable {
  private final Path folder;
  private int changesLeft;
  private Path opened;

  Death(Path folder, int changes) {
    this.folder = folder;
    changesLeft = changes;
    System.setSecurityManager(this);
  }

  synchronized boolean hasCome() {
    return changesLeft == 0;
  }

  @Override
  public void checkPermission(Permission any) {}

  @Override
  public void checkWrite(String file) {
    boolean opens =
        StackWalker.getInstance()
            .walk(
                frames ->
                    frames.anyMatch(
                        frame ->
                            frame
                                .toString()
                                .matches(".*(FileOutputStream.<init>|Files.newOutputStream).*")));
    change(Path.of(file), opens);
  }

  @Override
  public void checkDelete(String file) {
    change(Path.of(file), false);
  }

  private synchronized void change(Path file, boolean opens) {
    if (file.startsWith(folder)) {
      if (hasCome()) {
        throw new ThreadDeath();
      }
      changesLeft--;
      opened = opens ? file : null;
    }
  }

  @Override
  public void close() throws IOException {
    // Hudi works in parallel streams, whose other threads outlast the one that fails.
    assertThat(ForkJoinPool.commonPool().awaitQuiescence(1, TimeUnit.MINUTES)).isTrue();
    System.setSecurityManager(null);
    if (hasCome() && opened != null && Files.exists(opened)) {
      try (RandomAccessFile file = new RandomAccessFile(opened.toFile(), "rw")) {
        file.setLength(file.length() / 2);
      }
    }
  }
}
