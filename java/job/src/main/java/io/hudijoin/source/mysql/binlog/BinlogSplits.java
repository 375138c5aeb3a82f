package io.hudijoin.source.mysql.binlog;

import io.debezium.connector.mysql.MySqlConnection;
import io.debezium.relational.TableId;
import io.debezium.relational.history.TableChanges.TableChange;
import io.hudijoin.error.Refusal;
import io.hudijoin.source.mysql.Selection;
import io.hudijoin.source.mysql.history.Ancestors;
import io.hudijoin.source.mysql.history.TableDefinitions;
import io.hudijoin.source.mysql.history.Templates;
import io.hudijoin.source.mysql.server.ServerLookups;
import io.hudijoin.source.mysql.snapshot.SnapshotStart;
import io.hudijoin.source.mysql.table.ColumnLayout;
import io.hudijoin.source.mysql.table.TableName;
import io.hudijoin.source.mysql.values.DebeziumTableStub;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.cdc.connectors.mysql.debezium.DebeziumUtils;
import org.apache.flink.cdc.connectors.mysql.source.assigners.MySqlBinlogSplitAssigner;
import org.apache.flink.cdc.connectors.mysql.source.config.MySqlSourceConfig;
import org.apache.flink.cdc.connectors.mysql.source.offset.BinlogOffset;
import org.apache.flink.cdc.connectors.mysql.source.split.FinishedSnapshotSplitInfo;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlBinlogSplit;

/** Makes the split that says where the binlog is read from, and how tables look there. */
public final class BinlogSplits {
  private final MySqlSourceConfig config;
  private final Selection selection;

  public BinlogSplits(MySqlSourceConfig config) {
    this.config = config;
    selection = Selection.of(config.getDbzConfiguration());
  }

  /** A place for a snapshot that starts now. Layouts that are the same around it hold at it. */
  public MySqlBinlogSplit origin() throws SQLException, IOException, InterruptedException {
    try (MySqlConnection jdbc = DebeziumUtils.createMySqlConnection(config)) {
      ServerLookups server = new ServerLookups(jdbc);
      Binlog binlog =
          new Binlog(
              config.getMySqlConnectorConfig(),
              jdbc,
              () -> !Thread.currentThread().isInterrupted());
      Map<TableName, ColumnLayout> layouts = layouts(jdbc);
      while (true) {
        Map<TableName, ColumnLayout> before = layouts;
        before.forEach(selection::requireFit);
        BinlogOffset end = DebeziumUtils.currentBinlogOffset(jdbc);
        TableDefinitions trial =
            new TableDefinitions(split(end, before).getTableSchemas().values(), selection, server);
        Optional<BinlogOffset> start = new SnapshotStart(binlog, server).before(end, trial);
        layouts = layouts(jdbc);
        if (start.isPresent() && layouts.equals(before)) {
          return split(start.get(), layouts);
        }
      }
    }
  }

  /** A saved split, for the tables and columns that the job reads now. */
  public MySqlBinlogSplit renewed(MySqlBinlogSplit saved) {
    Map<TableName, ColumnLayout> layouts = new HashMap<>();
    saved
        .getTableSchemas()
        .forEach(
            (id, table) ->
                layouts.put(DebeziumTableStub.name(id), DebeziumTableStub.layout(table)));
    Set<TableName> ancestors = Ancestors.among(layouts, selection);
    layouts
        .entrySet()
        .removeIf(
            each ->
                !ancestors.contains(each.getKey())
                    && !selection.follows(each.getKey(), each.getValue()));
    return split(saved.getStartingOffset(), layouts);
  }

  private Map<TableName, ColumnLayout> layouts(MySqlConnection jdbc) {
    ServerLookups server = new ServerLookups(jdbc);
    Map<TableName, ColumnLayout> layouts = new HashMap<>();
    for (TableId id : DebeziumUtils.discoverCapturedTables(jdbc, config)) {
      layouts.put(
          selection.canonical(DebeziumTableStub.name(id)),
          server.layout(DebeziumTableStub.name(id)));
    }
    Set<Integer> fed = new HashSet<>();
    layouts.keySet().forEach(table -> selection.streams(table).forEach(fed::add));
    for (int i = 0; i < selection.spec().tables().size(); i++) {
      if (!fed.contains(i)) {
        throw new Refusal(
            "MySQL table " + selection.spec().tables().get(i).name() + " has gone since the check.",
            "submit the job again.");
      }
    }
    layouts.putAll(Templates.find(selection, server));
    Ancestors.addTo(layouts, selection, server);
    return layouts;
  }

  /**
   * Each table counts as one finished chunk. Flink CDC then passes on all of its changes, where it
   * would otherwise compare positions, wrongly once a file's number gains a digit.
   */
  private MySqlBinlogSplit split(BinlogOffset offset, Map<TableName, ColumnLayout> layouts) {
    Map<TableId, TableChange> carriers = new HashMap<>();
    List<FinishedSnapshotSplitInfo> chunks = new ArrayList<>();
    layouts.forEach(
        (table, layout) -> {
          TableId alias = DebeziumTableStub.alias(table);
          carriers.put(alias, DebeziumTableStub.forBinlog(table, layout, selection));
          chunks.add(new FinishedSnapshotSplitInfo(alias, alias + ":0", null, null, offset));
        });
    return new MySqlBinlogSplit(
        MySqlBinlogSplitAssigner.BINLOG_SPLIT_ID,
        offset,
        BinlogOffset.ofNonStopping(),
        chunks,
        carriers,
        chunks.size());
  }
}
