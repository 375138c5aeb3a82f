package io.hudijoin.source;

import io.hudijoin.hudi.View;
import org.apache.flink.api.connector.source.SourceSplit;

/**
 * How far a table of another tool has been read.
 *
 * @param reading the view whose changes were half read, and are read again whole; or null
 */
public record ViewSplit(View read, View reading) implements SourceSplit {
  @Override
  public String splitId() {
    return "table";
  }
}
