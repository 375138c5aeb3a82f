package io.hudijoin.source.mysql.binlog;

import io.debezium.connector.mysql.MySqlConnection;
import io.debezium.relational.TableId;
import io.debezium.relational.history.TableChanges.TableChange;
import io.hudijoin.source.mysql.Selection;
import io.hudijoin.source.mysql.history.CurrentDefinitions;
import io.hudijoin.source.mysql.history.TableDefinitions;
import io.hudijoin.source.mysql.server.ServerLookups;
import io.hudijoin.source.mysql.snapshot.SnapshotStart;
import io.hudijoin.source.mysql.table.ColumnLayout;
import io.hudijoin.source.mysql.table.Reachable;
import io.hudijoin.source.mysql.table.TableName;
import io.hudijoin.source.mysql.values.DebeziumTableStub;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.apache.flink.cdc.connectors.mysql.debezium.DebeziumUtils;
import org.apache.flink.cdc.connectors.mysql.source.assigners.MySqlBinlogSplitAssigner;
import org.apache.flink.cdc.connectors.mysql.source.config.MySqlSourceConfig;
import org.apache.flink.cdc.connectors.mysql.source.offset.BinlogOffset;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlBinlogSplit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes the split that says where the binlog is read from, and how tables look there. */
public record BinlogSplits(Selection selection) {
  private static final Logger LOG = LoggerFactory.getLogger(BinlogSplits.class);

  /** A place for a snapshot that starts now. Layouts that are the same around it hold at it. */
  public MySqlBinlogSplit origin(MySqlSourceConfig config) throws SQLException, IOException {
    try (MySqlConnection jdbc = DebeziumUtils.createMySqlConnection(config)) {
      ServerLookups server = new ServerLookups(jdbc::connection);
      BooleanSupplier running = () -> !Thread.currentThread().isInterrupted();
      Binlog binlog = new Binlog(config.getMySqlConnectorConfig(), server, running);
      CurrentDefinitions now = new CurrentDefinitions(selection, server);
      Map<TableName, ColumnLayout> layouts = now.all();
      while (true) {
        Map<TableName, ColumnLayout> before = layouts;
        before.forEach(selection::requireFit);
        BinlogOffset end = DebeziumUtils.currentBinlogOffset(jdbc);
        TableDefinitions trial = new TableDefinitions(before, selection, server);
        BinlogOffset start = new SnapshotStart(binlog).before(end, trial).orElse(null);
        layouts = now.all();
        if (start != null && layouts.equals(before)) {
          LOG.info(
              "The snapshot of {}:{} starts. Its changes are read from {}:{}, and the binlog ends"
                  + " at {}",
              config.getHostname(),
              config.getPort(),
              start.getFilename(),
              start.getPosition(),
              end.getPosition());
          return split(BinlogCursor.on(selection.spec().primary(), start), layouts);
        }
      }
    }
  }

  /** The origin, once the snapshot has put out rows that are newer. */
  public static MySqlBinlogSplit afterSnapshot(MySqlBinlogSplit origin) {
    return at(BinlogCursor.behindItsRows(origin.getStartingOffset()), origin);
  }

  public static MySqlBinlogSplit at(BinlogOffset start, MySqlBinlogSplit split) {
    return new MySqlBinlogSplit(
        split.splitId(),
        start,
        split.getEndingOffset(),
        split.getFinishedSnapshotSplitInfos(),
        split.getTableSchemas(),
        split.getTotalFinishedSplitSize());
  }

  /** A saved split, for the tables and columns that the job reads now. */
  public MySqlBinlogSplit renewed(MySqlBinlogSplit saved, Handover handover) {
    Map<TableName, ColumnLayout> layouts = DebeziumTableStub.layouts(saved.getTableSchemas());
    BinlogOffset offset = saved.getStartingOffset();
    List<Handover.Layout> adopted = handover.adopted(offset);
    adopted.forEach(each -> layouts.putIfAbsent(each.table(), each.layout()));
    Function<TableName, ColumnLayout> layout =
        table -> layouts.getOrDefault(table, ColumnLayout.NONE);
    Set<TableName> kept =
        Reachable.from(
            layouts.keySet().stream().filter(selection::captures),
            table -> layout.apply(table).cascadingParents().map(selection::canonical));
    layouts
        .keySet()
        .removeIf(table -> !kept.contains(table) && !selection.follows(table, layouts.get(table)));
    return split(adopted.isEmpty() ? offset : BinlogCursor.behindItsRows(offset), layouts);
  }

  private static MySqlBinlogSplit split(BinlogOffset offset, Map<TableName, ColumnLayout> layouts) {
    Map<TableId, TableChange> stubs = new HashMap<>();
    layouts.forEach(
        (table, layout) ->
            stubs.put(DebeziumTableStub.alias(table), DebeziumTableStub.forBinlog(table, layout)));
    String id = MySqlBinlogSplitAssigner.BINLOG_SPLIT_ID;
    return new MySqlBinlogSplit(
        id, offset, BinlogOffset.ofNonStopping(), new ArrayList<>(), stubs, 0);
  }
}
