package io.hudijoin.sql.table;

import io.hudijoin.description.Declaration;
import io.hudijoin.description.JobDescription.FromMySql;
import io.hudijoin.sql.script.Literals;
import io.hudijoin.sql.script.Login;
import io.hudijoin.sql.script.Options;
import io.hudijoin.sql.script.ScriptError;
import java.util.List;
import java.util.Map;

/** The connector mysql-cdc. */
public final class MySqlConnector {
  private static final List<String> TUNING =
      List.of(
          "chunk-key.even-distribution.factor.*",
          "chunk-meta.group.size",
          "connect.max-retries",
          "connect.timeout",
          "connection.pool.size",
          "debezium.max.batch.size",
          "debezium.max.queue.size",
          "debezium.min.row.count.to.stream.result*",
          "debezium.poll.interval.ms",
          "debezium.snapshot.locking.mode",
          "heartbeat.interval",
          "jdbc.properties.allowPublicKeyRetrieval",
          "jdbc.properties.autoReconnect",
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

  /** Adds the table's declaration to {@code sources}. */
  public static FromMySql read(Table table, List<Declaration.Table> sources) {
    Options options = table.options();
    options.text("connector");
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
    String database = options.required("database-name");
    String name = options.required("table-name");
    if ((database + name).matches("(?s).*[*+?|^\\[\\](){}\\\\].*")) {
      String found = "has a pattern for its 'database-name' or 'table-name'.";
      throw options.error(found, "name one table.", "table-name");
    }
    login.secrets().put("password", options.secret("password"));
    options.only("initial", "A table is read whole, and then followed.", "scan.startup.mode");
    boolean needsTls = options.flag("jdbc.properties.useSSL", false);
    String tls = options.filled("jdbc.properties.sslMode");
    login.properties().put("tls", tls == null && needsTls ? "required" : tls);
    login.properties().put("tlsCa", options.text("tls-ca"));
    login.properties().put("cascades", String.join(",", options.names("accept-cascades")));
    boolean utc = Literals.isUtc(options.text("server-time-zone"));
    options.ignore(TUNING, "hudijoin tunes its own source, and no row depends on that.");
    options.refuseRest(REFUSED, TUNING);
    sources.add(table.declaration(table.key(), utc));
    return new FromMySql(table.script().add(login), database, name);
  }
}
