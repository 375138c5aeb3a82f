package org.apache.flink.cdc.connectors.mysql.debezium.task;

import com.github.shyiko.mysql.binlog.event.Event;
import io.debezium.connector.mysql.MySqlConnection;
import io.debezium.connector.mysql.MySqlConnectorConfig;
import io.debezium.connector.mysql.MySqlStreamingChangeEventSourceMetrics;
import io.debezium.connector.mysql.MySqlTaskContext;
import io.debezium.pipeline.ErrorHandler;
import io.debezium.relational.TableId;
import io.debezium.util.Clock;
import io.hudijoin.source.mysql.binlog.BinlogTask;
import java.util.function.Predicate;
import org.apache.flink.cdc.connectors.mysql.debezium.dispatcher.EventDispatcherImpl;
import org.apache.flink.cdc.connectors.mysql.debezium.dispatcher.SignalEventDispatcher;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlBinlogSplit;

/**
 * Takes the place of Flink CDC's class of this name, since our jar comes first on the class path.
 * That one is Debezium's reader, which passes in silence over what it cannot read.
 */
public class MySqlBinlogSplitReadTask extends BinlogTask {
  public MySqlBinlogSplitReadTask(
      MySqlConnectorConfig config,
      MySqlConnection connection,
      EventDispatcherImpl<TableId> dispatcher,
      SignalEventDispatcher signals,
      ErrorHandler errors,
      Clock clock,
      MySqlTaskContext task,
      MySqlStreamingChangeEventSourceMetrics metrics,
      MySqlBinlogSplit split,
      Predicate<Event> filter) {
    super(config, connection, dispatcher, errors, task, split);
  }
}
