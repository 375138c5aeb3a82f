package io.hudijoin.progress;

import io.hudijoin.storage.Location;
import java.io.Serializable;

/** The file in a job's record by which any process asks the run for a checkpoint. */
public record CheckpointRequest(Location file) implements Serializable {
  public static CheckpointRequest in(Location record) {
    return new CheckpointRequest(record.resolve("hurry"));
  }

  public void make() {
    file.write(new byte[0], false);
  }
}
