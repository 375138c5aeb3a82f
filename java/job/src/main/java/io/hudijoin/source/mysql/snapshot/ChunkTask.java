package io.hudijoin.source.mysql.snapshot;

import io.debezium.connector.base.ChangeEventQueue;
import io.debezium.connector.mysql.MySqlConnection;
import io.debezium.connector.mysql.MySqlOffsetContext;
import io.debezium.connector.mysql.MySqlPartition;
import io.debezium.pipeline.DataChangeEvent;
import io.debezium.pipeline.source.spi.ChangeEventSource.ChangeEventSourceContext;
import io.debezium.pipeline.spi.SnapshotResult;
import io.hudijoin.source.mysql.RowBatch;
import io.hudijoin.source.mysql.Selection;
import io.hudijoin.source.mysql.TableRows;
import io.hudijoin.source.mysql.values.DebeziumTableStub;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;
import org.apache.flink.cdc.connectors.mysql.debezium.DebeziumUtils;
import org.apache.flink.cdc.connectors.mysql.debezium.dispatcher.SignalEventDispatcher;
import org.apache.flink.cdc.connectors.mysql.debezium.dispatcher.SignalEventDispatcher.WatermarkKind;
import org.apache.flink.cdc.connectors.mysql.debezium.reader.SnapshotSplitReader.SnapshotSplitChangeEventSourceContextImpl;
import org.apache.flink.cdc.connectors.mysql.source.offset.BinlogOffset;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSnapshotSplit;

/** Reads one chunk of the snapshot into Flink CDC's queue, as batches of packed rows. */
public class ChunkTask {
  private final MySqlConnection jdbc;
  private final ChangeEventQueue<DataChangeEvent> queue;
  private final MySqlSnapshotSplit chunk;

  protected ChunkTask(
      MySqlConnection jdbc, ChangeEventQueue<DataChangeEvent> queue, MySqlSnapshotSplit chunk) {
    this.jdbc = jdbc;
    this.queue = queue;
    this.chunk = chunk;
  }

  /** Flink CDC calls it on a thread of its own. A high watermark tells it that a chunk is read. */
  public SnapshotResult<MySqlOffsetContext> execute(
      ChangeEventSourceContext context, MySqlPartition partition, MySqlOffsetContext offset)
      throws SQLException, InterruptedException {
    BinlogOffset watermark = DebeziumUtils.currentBinlogOffset(jdbc);
    var marks = (SnapshotSplitChangeEventSourceContextImpl) context;
    marks.setLowWatermark(watermark);
    marks.setHighWatermark(watermark);
    read();
    new SignalEventDispatcher(offset.getOffset(), "", queue)
        .dispatchWatermarkEvent(chunk, watermark, WatermarkKind.HIGH);
    return SnapshotResult.completed(offset);
  }

  private void read() throws SQLException, InterruptedException {
    Chunks chunks = Chunks.of(jdbc, chunk.getTableId());
    TableRows rows =
        TableRows.ofSnapshot(
            DebeziumTableStub.name(chunk.getTableId()), Selection.of(jdbc.config()));
    RowBatch batch = new RowBatch(Map.of());
    try (PreparedStatement query =
            chunks.select(bound(chunk.getSplitStart()), bound(chunk.getSplitEnd()));
        ResultSet result = query.executeQuery()) {
      while (result.next()) {
        rows.read(Chunks.row(result, chunks.columns()), batch::add);
        if (batch.isFull()) {
          queue.enqueue(new DataChangeEvent(batch));
          batch = new RowBatch(Map.of());
        }
      }
    }
    queue.enqueue(new DataChangeEvent(batch));
  }

  private static Object bound(Object[] key) {
    return key == null ? null : key[0];
  }
}
