package io.hudijoin.deployment;

import io.hudijoin.storage.Location;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Working files need a disk of this machine. */
public final class LocalScratch {
  private LocalScratch() {}

  /**
   * An empty folder. It is the one in the job's record if that is local, so that the next run can
   * clear what a kill leaves.
   */
  public static Path clear(Location inRecord) throws IOException {
    if (!inRecord.isLocal()) {
      return Files.createTempDirectory("hudijoin-" + inRecord.name() + "-");
    }
    inRecord.delete();
    return Files.createDirectories(Path.of(inRecord.path()));
  }
}
