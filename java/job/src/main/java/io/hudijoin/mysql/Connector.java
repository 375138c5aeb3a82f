package io.hudijoin.mysql;

import io.hudijoin.Json;
import io.hudijoin.description.JobDescription.Server;
import java.io.Serializable;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.cdc.connectors.mysql.source.MySqlSource;

/** Sets Flink CDC's source up. It holds no password, since Flink can write a job to disk. */
final class Connector implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int LOWEST_SERVER_ID = 1_000_000;
  private static final int SERVER_IDS = 2_000_000_000;

  /** Sparser keys are cut by asking, so that a dense stretch makes no huge chunk. */
  private static final double MOST_KEYS_A_ROW = 8;

  private static final Map<String, String> PASSWORDS = new ConcurrentHashMap<>();

  private final String identity;
  private final String host;
  private final int port;
  private final String user;
  private final String tls;
  private final String authorities;
  private final int readers;
  private final Selection.Spec spec;

  /** {@code identity} tells this source's binlog connections from those of any other. */
  Connector(String identity, Server server, String password, int readers, Selection.Spec spec) {
    this.identity = identity;
    this.readers = readers;
    this.spec = spec;
    host = server.host().contains(":") ? "[" + server.host() + "]" : server.host();
    port = server.port();
    user = server.user();
    tls = server.access().tls();
    authorities = server.access().authorities();
    PASSWORDS.put(identity, password);
  }

  Selection selection() {
    return new Selection(spec);
  }

  MySqlSource<Captured> build() {
    int firstId = LOWEST_SERVER_ID + Math.floorMod(identity.hashCode(), SERVER_IDS);
    Properties jdbc = jdbcProperties();
    Properties debezium = debeziumProperties();
    Tls.configure(tls, authorities, jdbc, debezium);
    return MySqlSource.<Captured>builder()
        .hostname(host)
        .port(port)
        .username(user)
        .password(PASSWORDS.get(identity))
        .databaseList(patterns(CapturedTable::databases, Carrier.ALIAS_DATABASE))
        .tableList(
            patterns(
                table -> "(?:%s)\\.(?:%s)".formatted(table.databases(), table.tables()),
                Carrier.ALIAS_DATABASE + "\\.t\\w+"))
        .serverId(firstId + "-" + (firstId + readers))
        .serverTimeZone("UTC")
        .splitSize(Chunks.ROWS)
        .distributionFactorUpper(MOST_KEYS_A_ROW)
        .assignUnboundedChunkFirst(true)
        // The backfill misplaces text keys and can hang. Without it changes repeat, which is
        // harmless to upserts.
        .skipSnapshotBackfill(true)
        .includeSchemaChanges(true)
        .heartbeatInterval(Duration.ofMillis(100), true)
        .jdbcProperties(jdbc)
        .debeziumProperties(debezium)
        .deserializer(new ChangeDecoder(spec))
        .build();
  }

  /** Debezium splits its lists at commas, and matches without regard to case unless told. */
  private String[] patterns(Function<CapturedTable, String> pattern, String aliases) {
    String flags = spec.caseless() ? "(?iu)" : "(?-i)";
    return Stream.concat(spec.tables().stream().map(pattern), Stream.of(aliases))
        .map(each -> flags + "(?:" + each.replace(",", "\\,") + ")")
        .distinct()
        .toArray(String[]::new);
  }

  private static Properties jdbcProperties() {
    Properties jdbc = new Properties();
    // Whatever the server's defaults: times in UTC, no padding, and no limit on a chunk.
    String session =
        "time_zone='+00:00',sql_mode='ALLOW_INVALID_DATES',max_execution_time=0,"
            + "sql_select_limit=18446744073709551615,autocommit=1";
    jdbc.setProperty("sessionVariables", URLEncoder.encode(session, StandardCharsets.UTF_8));
    jdbc.setProperty("jdbcCompliantTruncation", "false");
    // MySQL 8's default login needs the server's key on a connection without TLS.
    jdbc.setProperty("allowPublicKeyRetrieval", "true");
    jdbc.setProperty("tinyInt1isBit", "false");
    return jdbc;
  }

  private Properties debeziumProperties() {
    Properties debezium = new Properties();
    debezium.setProperty(Selection.SETTING, Json.print(spec));
    // The default of 500 ms is spent waiting at the end of each chunk.
    debezium.setProperty("poll.interval.ms", "10");
    // Flink restarts from a checkpoint; the client's own reconnect can resume inside a transaction.
    debezium.setProperty("connect.keep.alive", "false");
    // An idle server sends heartbeats at 0.8 of this. They carry the position past the last event.
    debezium.setProperty("connect.keep.alive.interval.ms", "250");
    return debezium;
  }
}
