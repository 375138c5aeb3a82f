package io.hudijoin.source.hudi;

import io.hudijoin.hudi.read.FileSnapshot;
import org.apache.flink.api.connector.source.SourceSplit;

/**
 * How far a table of another tool has been read.
 *
 * @param reading the view whose changes were half read, and are read again whole; or null
 */
public record ExternalSplit(FileSnapshot read, FileSnapshot reading) implements SourceSplit {
  @Override
  public String splitId() {
    return "table";
  }
}
