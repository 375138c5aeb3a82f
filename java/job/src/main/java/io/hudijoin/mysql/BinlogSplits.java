package io.hudijoin.mysql;

import io.debezium.connector.mysql.MySqlConnection;
import io.debezium.relational.TableId;
import io.debezium.relational.history.TableChanges.TableChange;
import io.hudijoin.Refusal;
import io.hudijoin.mysql.sql.Layout;
import io.hudijoin.mysql.sql.TableName;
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
final class BinlogSplits {
  private final MySqlSourceConfig config;
  private final Selection selection;

  BinlogSplits(MySqlSourceConfig config) {
    this.config = config;
    selection = Selection.of(config.getDbzConfiguration());
  }

  /** A place for a snapshot that starts now. Layouts that are the same around it hold at it. */
  MySqlBinlogSplit origin() throws SQLException, IOException, InterruptedException {
    try (MySqlConnection jdbc = DebeziumUtils.createMySqlConnection(config)) {
      Lookups server = new Lookups(jdbc);
      Binlog binlog =
          new Binlog(
              config.getMySqlConnectorConfig(),
              jdbc,
              () -> !Thread.currentThread().isInterrupted());
      Map<TableName, Layout> layouts = layouts(jdbc);
      while (true) {
        Map<TableName, Layout> before = layouts;
        before.forEach(selection::requireFit);
        BinlogOffset end = DebeziumUtils.currentBinlogOffset(jdbc);
        Layouts trial =
            new Layouts(split(end, before).getTableSchemas().values(), selection, server);
        Optional<BinlogOffset> start = new SnapshotStart(binlog, server).before(end, trial);
        layouts = layouts(jdbc);
        if (start.isPresent() && layouts.equals(before)) {
          return split(start.get(), layouts);
        }
      }
    }
  }

  /** A saved split, for the tables and columns that the job reads now. */
  MySqlBinlogSplit renewed(MySqlBinlogSplit saved) {
    Map<TableName, Layout> layouts = new HashMap<>();
    saved
        .getTableSchemas()
        .forEach((id, table) -> layouts.put(Carrier.name(id), Carrier.layout(table)));
    Set<TableName> ancestors = Ancestors.among(layouts, selection);
    layouts
        .entrySet()
        .removeIf(
            each ->
                !ancestors.contains(each.getKey())
                    && !selection.follows(each.getKey(), each.getValue()));
    return split(saved.getStartingOffset(), layouts);
  }

  private Map<TableName, Layout> layouts(MySqlConnection jdbc) {
    Lookups server = new Lookups(jdbc);
    Map<TableName, Layout> layouts = new HashMap<>();
    for (TableId id : DebeziumUtils.discoverCapturedTables(jdbc, config)) {
      layouts.put(selection.canonical(Carrier.name(id)), server.layout(Carrier.name(id)));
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
  private MySqlBinlogSplit split(BinlogOffset offset, Map<TableName, Layout> layouts) {
    Map<TableId, TableChange> carriers = new HashMap<>();
    List<FinishedSnapshotSplitInfo> chunks = new ArrayList<>();
    layouts.forEach(
        (table, layout) -> {
          TableId alias = Carrier.alias(table);
          carriers.put(alias, Carrier.forBinlog(table, layout, selection));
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
