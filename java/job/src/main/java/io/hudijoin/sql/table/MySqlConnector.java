package io.hudijoin.sql.table;

import static java.util.Map.entry;

import io.hudijoin.description.Declaration;
import io.hudijoin.description.JobDescription.FromMySql;
import io.hudijoin.sql.script.Literals;
import io.hudijoin.sql.script.Login;
import io.hudijoin.sql.script.Options;
import io.hudijoin.sql.script.ScriptError;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;

/** The connector mysql-cdc. */
public final class MySqlConnector {
  private static final String DATABASE = "database-name";
  private static final String TABLE = "table-name";
  private static final String ZONE = "server-time-zone";

  /** By what a METADATA column holds, how its type must start. */
  private static final Map<String, String> METADATA =
      Map.of("database_name", "STRING", "table_name", "STRING", "op_ts", "TIMESTAMP");

  /** The values with which an option asks for what hudijoin does anyway. */
  private static final Map<String, String> USUAL =
      Map.ofEntries(
          entry("debezium.bigint.unsigned.handling.mode", "precise"),
          entry("debezium.binary.handling.mode", "bytes"),
          entry("debezium.decimal.handling.mode", "precise"),
          entry("debezium.event.deserialization.failure.handling.mode", "fail"),
          entry("debezium.event.processing.failure.handling.mode", "fail"),
          entry("debezium.inconsistent.schema.handling.mode", "fail"),
          entry("debezium.skipped.operations", "none"),
          entry("debezium.snapshot.mode", "initial|when_needed"),
          entry("debezium.time.precision.mode", "adaptive_time_microseconds"),
          entry("scan.read-changelog-as-append-only.enabled", "false"),
          entry("use.legacy.json.format", "false"));

  /** The same for the JDBC driver, whose properties have either of two prefixes. */
  private static final Map<String, String> USUAL_OF_DRIVER =
      Map.of(
          "characterEncoding", "UTF-8|utf8|utf8mb4",
          "characterSetResults", "UTF-8|utf8|utf8mb4",
          "tinyInt1isBit", "false",
          "useUnicode", "true",
          "yearIsDateType", "false",
          "zeroDateTimeBehavior", "CONVERT_TO_NULL|convertToNull");

  private static final List<String> TUNING =
      List.of(
          "chunk-key.even-distribution.factor.*",
          "chunk-meta.group.size",
          "connect.max-retries",
          "connect.timeout",
          "connection.pool.size",
          "debezium.connect.*",
          "debezium.heartbeat.interval.ms",
          "debezium.include.schema.changes",
          "debezium.max.batch.size",
          "debezium.max.queue.size",
          "debezium.min.row.count.to.stream.result*",
          "debezium.poll.interval.ms",
          "debezium.snapshot.fetch.size",
          "debezium.snapshot.locking.mode",
          "heartbeat.interval",
          "jdbc.properties.allowPublicKeyRetrieval",
          "jdbc.properties.autoReconnect",
          "jdbc.properties.connectTimeout",
          "jdbc.properties.socketTimeout",
          "scan.incremental.*",
          "scan.newly-added-table.enabled",
          "scan.snapshot.fetch.size",
          "server-id",
          "split-key.even-distribution.factor.*");

  private static final Map<String, String> REFUSED =
      Map.of(
          "scan.startup.*", "would leave rows out. A table is read whole, and then followed.",
          "debezium.*", "is for Debezium, and could change the rows.",
          "jdbc.properties.*", "is for the JDBC driver, and could change the rows.");

  private MySqlConnector() {}

  /**
   * Adds the table's declaration to {@code sources}.
   *
   * @param used the names of the columns that the query has
   */
  public static FromMySql read(
      Table table, Collection<String> used, List<Declaration.Table> sources) {
    Options options = table.options();
    options.text("connector");
    Login login = login(table, options);
    Map<String, String> metadata = new LinkedHashMap<>();
    table.columns().stream()
        .filter(column -> column.metadata() != null && used.contains(column.name()))
        .forEach(column -> metadata.put(column.name(), column.metadata().key()));
    login.arguments().put("metadata", metadata);
    login.arguments().put("key", table.key().isEmpty() ? null : table.key());
    String database = options.required(DATABASE);
    String name = options.required(TABLE);
    if (hasPattern(table)) {
      login.arguments().put("tables", pattern(table, TABLE));
      login.arguments().put("databases", isPattern(database) ? pattern(table, DATABASE) : null);
    }
    options.only("initial", "A table is read whole, and then followed.", "scan.startup.mode");
    options.allowOnly(USUAL, "");
    options.allowOnly(USUAL_OF_DRIVER, "jdbc.properties.");
    options.allowOnly(USUAL_OF_DRIVER, "debezium.database.");
    String zone = zone(options);
    options.ignore(TUNING, "hudijoin tunes its own source, and no row depends on that.");
    options.refuseRest(REFUSED, TUNING);
    boolean utc = Literals.isUtc(zone);
    List<String> shard = shard(isPattern(database), isPattern(name), metadata);
    sources.add(
        new Declaration.Table(
            table.name(),
            table.line(),
            table.fields(),
            table.key(),
            utc,
            utc ? null : zone,
            shard));
    return new FromMySql(table.script().add(login), database, name);
  }

  /** Whether it stands for all tables whose names match. */
  public static boolean hasPattern(Table table) {
    return isPattern(table.options().required(DATABASE) + table.options().required(TABLE));
  }

  /** Refuses a METADATA column that cannot be read, of a table of any connector. */
  public static void requireMetadata(Table table, Table.Column column) {
    Table.Metadata metadata = column.metadata();
    String type = table.connector().equals("mysql-cdc") ? METADATA.get(metadata.key()) : null;
    if (type == null) {
      throw new ScriptError(
          column.line(),
          "The query uses %s, which is the METADATA '%s' of a %s table. That is not supported."
              .formatted(column.name(), metadata.key(), table.connector()),
          "leave it out. mysql-cdc has 'database_name', 'table_name' and 'op_ts', and Kafka has"
              + " 'topic'.");
    } else if (!metadata.type().startsWith(type)) {
      throw new ScriptError(
          column.line(),
          "Column %s is declared %s, but holds the METADATA '%s'."
              .formatted(column.name(), metadata.type(), metadata.key()),
          "declare it %s, and CAST it in the SELECT if you need another type."
              .formatted(type.replace("TIMESTAMP", "TIMESTAMP_LTZ(3)")));
    }
  }

  private static Login login(Table table, Options options) {
    String host = options.required("hostname").strip();
    if (!host.matches("(?U)[\\w.-]+|\\[?[0-9A-Fa-f]*:[0-9A-Fa-f]*:[0-9A-Fa-f:.]+]?")) {
      throw new ScriptError(
          options.line("hostname"),
          "The 'hostname' of table " + table.name() + " is not a host's name or address.",
          "give the host alone, and its port in 'port'.");
    }
    Long port = options.number("port");
    Login login = new Login(table.line());
    host = host.contains(":") ? "[" + host.replaceAll("[\\[\\]]", "") + "]" : host;
    login.properties().put("address", host + ":" + (port == null || port == 0 ? 3306 : port));
    login.properties().put("user", options.required("username"));
    login.secrets().put("password", options.secret("password"));
    boolean needsTls = options.flag("jdbc.properties.useSSL", false);
    String tls = options.filled("jdbc.properties.sslMode");
    login.properties().put("tls", tls == null && needsTls ? "required" : tls);
    login.properties().put("tlsCa", options.text("tls-ca"));
    login.properties().put("cascades", String.join(",", options.names("accept-cascades")));
    return login;
  }

  /** No table that can be read has a dot in its name. */
  private static boolean isPattern(String name) {
    return name.matches("(?s).*[.*+?|^\\[\\](){}\\\\].*");
  }

  private static String pattern(Table table, String option) {
    String text = table.options().required(option);
    int line = table.options().line(option);
    return isPattern(text)
        ? table.script().check(line, "pattern", text, "'" + option + "'")
        : text.replace("$", "\\$");
  }

  /** The METADATA columns that tell the tables apart, or null if there are none that do. */
  private static List<String> shard(boolean databases, boolean tables, Map<String, String> used) {
    List<String> needed = new ArrayList<>(databases ? List.of("database_name") : List.of());
    needed.addAll(tables ? List.of("table_name") : List.of());
    return needed.isEmpty() || !used.values().containsAll(needed)
        ? null
        : used.keySet().stream().filter(name -> needed.contains(used.get(name))).toList();
  }

  /** As CONVERT_TZ spells it, or null. */
  private static String zone(Options options) {
    String[] keys = {ZONE, "jdbc.properties.serverTimezone", "jdbc.properties.connectionTimeZone"};
    String zone = options.filled(keys);
    if (zone == null || Literals.isUtc(zone)) {
      return zone;
    }
    try {
      return TimeZone.getTimeZone(ZoneId.of(zone.strip()).normalized()).getID();
    } catch (DateTimeException e) {
      String fix = "give a region such as 'Asia/Shanghai', or an offset such as '+08:00'.";
      throw options.error("has the time zone '" + zone + "', which is unknown.", fix, keys);
    }
  }
}
