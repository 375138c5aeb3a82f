package io.hudijoin.mysql;

import io.hudijoin.Json;
import io.hudijoin.progress.Board;
import java.io.Serializable;
import org.apache.flink.cdc.connectors.mysql.source.offset.BinlogOffset;

/** Posts where a source would resume, so that the verb check can ask MySQL whether it can. */
final class Bookmark implements Serializable {
  private static final long serialVersionUID = 1L;

  /** resume_points.py reads it. */
  record Place(String serverUuid, String file, long offset, String gtids) {}

  private final Board board;
  private final String source;
  private final String serverUuid;

  Bookmark(Board board, String source, String serverUuid) {
    this.board = board;
    this.source = source;
    this.serverUuid = serverUuid;
  }

  /** The offset must be that of a completed checkpoint. */
  void post(BinlogOffset offset) {
    Json.write(
        board.file(source + ":binlog"),
        new Place(serverUuid, offset.getFilename(), offset.getPosition(), offset.getGtidSet()));
  }
}
