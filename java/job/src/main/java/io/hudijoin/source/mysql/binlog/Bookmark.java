package io.hudijoin.source.mysql.binlog;

import io.hudijoin.codec.Json;
import io.hudijoin.progress.ProgressStore;
import java.io.Serializable;
import java.util.Optional;
import org.apache.flink.cdc.connectors.mysql.source.offset.BinlogOffset;

/**
 * Where a source would resume, for a check to ask MySQL whether it can. It is posted as a
 * checkpoint is taken, so the saved state is never further on, and a refusal never too early.
 */
public record Bookmark(ProgressStore board, String source, String serverUuid)
    implements Serializable {
  public void post(BinlogOffset offset) {
    Json.write(board.file(source + ":binlog"), ResumePoint.of(serverUuid, offset));
  }

  public Optional<ResumePoint> read() {
    return Json.read(board.file(source + ":binlog"), ResumePoint.class);
  }
}
