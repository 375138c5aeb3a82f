package io.hudijoin.mysql;

import io.hudijoin.description.JobDescription.Server;
import io.hudijoin.plan.Node.MySqlScan;
import io.hudijoin.progress.Board;
import io.hudijoin.progress.Reporter;
import io.hudijoin.progress.Tally;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.cdc.connectors.mysql.source.MySqlSource;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;

/** One Flink CDC source for all tables of a server: their snapshots, then the binlog. */
public final class MySqlCapture {
  private static final int CHUNK_ROWS = 16_384;
  private static final int LOWEST_SERVER_ID = 1_000_000;
  private static final int SERVER_IDS = 2_000_000_000;

  private MySqlCapture() {}

  /**
   * Returns each table's changes. They must be partitioned by key next, to keep a row in order.
   *
   * @param jobId tells this job's binlog connections from those of any other
   */
  public static Map<MySqlScan, DataStream<RowData>> read(
      StreamExecutionEnvironment env,
      Server server,
      String password,
      List<MySqlScan> scans,
      String jobId,
      Board board) {
    List<CapturedTable> tables =
        scans.stream()
            .map(
                scan ->
                    new CapturedTable(scan.table().database(), scan.table().name(), scan.schema()))
            .toList();
    int firstId = LOWEST_SERVER_ID + Math.floorMod((jobId + server.id()).hashCode(), SERVER_IDS);
    ChangeDecoder decoder = new ChangeDecoder(tables);
    MySqlSource<Captured> source =
        MySqlSource.<Captured>builder()
            .hostname(server.host().contains(":") ? "[" + server.host() + "]" : server.host())
            .port(server.port())
            .username(server.user())
            .password(password)
            .databaseList(
                tables.stream()
                    .map(table -> literal(table.database()))
                    .distinct()
                    .toArray(String[]::new))
            .tableList(tables.stream().map(table -> literal(table.name())).toArray(String[]::new))
            .serverId(firstId + "-" + (firstId + env.getParallelism()))
            .serverTimeZone("UTC")
            .splitSize(CHUNK_ROWS)
            .assignUnboundedChunkFirst(true)
            // The backfill misplaces text keys and can hang. Without it changes repeat, which is
            // harmless to upserts.
            .skipSnapshotBackfill(true)
            .includeSchemaChanges(true)
            .heartbeatInterval(Duration.ofMillis(100), true)
            .useLegacyJsonFormat(false)
            .jdbcProperties(jdbcProperties())
            .debeziumProperties(debeziumProperties())
            .deserializer(decoder)
            .build();
    SingleOutputStreamOperator<Tally> split =
        env.fromSource(
                new WholeChunks<>(source),
                WatermarkStrategy.noWatermarks(),
                server.id(),
                decoder.getProducedType())
            .uid(server.id())
            .transform("tables", Tally.TYPE, new TableSplitter(tables))
            .uid(server.id() + ":tables");
    Reporter.report(split, board, server.id());
    Map<MySqlScan, DataStream<RowData>> changes = new HashMap<>();
    for (int i = 0; i < scans.size(); i++) {
      changes.put(scans.get(i), split.getSideOutput(TableSplitter.tag(tables.get(i))));
    }
    return changes;
  }

  /** A pattern for just this name. Debezium splits its lists at commas, even quoted ones. */
  private static String literal(String name) {
    return name.codePoints()
        .mapToObj(
            c ->
                Character.isLetterOrDigit(c) || c == '_'
                    ? Character.toString(c)
                    : "\\x{%x}".formatted(c))
        .collect(Collectors.joining());
  }

  private static Properties jdbcProperties() {
    Properties jdbc = new Properties();
    // TIMESTAMP values are then read in UTC, whatever the server's zone.
    jdbc.setProperty("sessionVariables", "time_zone='%2B00:00'");
    // MySQL 8's default login needs the server's key on a connection without TLS.
    jdbc.setProperty("allowPublicKeyRetrieval", "true");
    jdbc.setProperty("tinyInt1isBit", "false");
    return jdbc;
  }

  private static Properties debeziumProperties() {
    Properties debezium = new Properties();
    // Flink CDC looks this key up after it has taken one "database." off the front.
    debezium.setProperty("database.database.jdbc.driver", ExactDriver.class.getName());
    // The default of 500 ms is spent waiting at the end of each chunk.
    debezium.setProperty("poll.interval.ms", "10");
    // Otherwise the years 1 to 99 are moved to 1970 to 2069.
    debezium.setProperty("enable.time.adjuster", "false");
    // Flink restarts from a checkpoint; the client's own reconnect can resume inside a transaction.
    debezium.setProperty("connect.keep.alive", "false");
    // An idle server sends heartbeats at 0.8 of this. They carry the position past the last event.
    debezium.setProperty("connect.keep.alive.interval.ms", "250");
    return debezium;
  }
}
