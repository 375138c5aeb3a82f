package org.apache.flink.cdc.connectors.mysql.schema;

import io.debezium.connector.mysql.MySqlPartition;
import io.debezium.jdbc.JdbcConnection;
import io.debezium.relational.TableId;
import io.debezium.relational.history.TableChanges.TableChange;
import io.hudijoin.source.mysql.snapshot.Chunks;
import io.hudijoin.source.mysql.values.DebeziumTableStub;
import org.apache.flink.cdc.connectors.mysql.source.config.MySqlSourceConfig;

/**
 * Takes the place of Flink CDC's class of this name, since our jar comes first on the class path.
 * That one parses each table's DDL with a grammar that lacks part of MySQL 8.
 */
public class MySqlSchema implements AutoCloseable {
  public MySqlSchema(MySqlSourceConfig config, boolean caseless) {}

  public TableChange getTableSchema(MySqlPartition partition, JdbcConnection jdbc, TableId table) {
    return DebeziumTableStub.forSplitting(table, Chunks.of(jdbc, table).hasNumberBounds());
  }

  @Override
  public void close() {}
}
