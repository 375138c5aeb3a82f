package org.apache.flink.cdc.connectors.mysql.debezium.task;

import io.debezium.connector.mysql.MySqlConnection;
import io.debezium.connector.mysql.MySqlConnectorConfig;
import io.debezium.connector.mysql.MySqlDatabaseSchema;
import io.debezium.connector.mysql.MySqlPartition;
import io.debezium.pipeline.EventDispatcher.SnapshotReceiver;
import io.debezium.pipeline.metrics.SnapshotChangeEventSourceMetrics;
import io.debezium.relational.TableId;
import io.debezium.schema.TopicSelector;
import io.debezium.util.Clock;
import io.hudijoin.source.mysql.snapshot.ChunkTask;
import org.apache.flink.cdc.connectors.mysql.debezium.dispatcher.EventDispatcherImpl;
import org.apache.flink.cdc.connectors.mysql.source.config.MySqlSourceConfig;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSnapshotSplit;
import org.apache.flink.cdc.connectors.mysql.source.utils.hooks.SnapshotPhaseHooks;

/**
 * Takes the place of Flink CDC's class of this name, since our jar comes first on the class path.
 * That one builds Debezium's envelope around each row, which costs more than reading it.
 */
public class MySqlSnapshotSplitReadTask extends ChunkTask {
  public MySqlSnapshotSplitReadTask(
      MySqlSourceConfig source,
      MySqlConnectorConfig config,
      SnapshotChangeEventSourceMetrics<MySqlPartition> metrics,
      MySqlDatabaseSchema schema,
      MySqlConnection connection,
      EventDispatcherImpl<TableId> dispatcher,
      TopicSelector<TableId> topics,
      SnapshotReceiver<MySqlPartition> receiver,
      Clock clock,
      MySqlSnapshotSplit chunk,
      SnapshotPhaseHooks hooks,
      boolean skipsBackfill) {
    super(connection, dispatcher.getQueue(), chunk);
  }
}
