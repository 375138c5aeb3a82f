package io.hudijoin.source.mysql.server;

import com.mysql.cj.jdbc.NonRegisteringDriver;
import io.hudijoin.description.JobDescription.Server;
import java.io.Serializable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Properties;

/**
 * How a server is reached. All JDBC connections have its settings, so they all see the same values.
 *
 * @param authorities certificates in PEM, or null for those that Java trusts
 */
public record Login(String host, int port, String user, String tls, String authorities)
    implements Serializable {
  private static final int CONNECT_MILLIS = 30_000;

  public static Login of(Server server) {
    return new Login(
        server.host().contains(":") ? "[" + server.host() + "]" : server.host(),
        server.port(),
        server.user(),
        server.access().tls(),
        server.access().authorities());
  }

  public Connection connect(String password) throws SQLException {
    Properties settings = settings();
    settings.setProperty("user", user);
    settings.setProperty("password", password);
    settings.setProperty("characterEncoding", "UTF-8");
    // Without this the driver would decode text by its own tables, which differ from MySQL's.
    settings.setProperty("characterSetResults", "UTF-8");
    settings.setProperty("connectTimeout", String.valueOf(CONNECT_MILLIS));
    return new NonRegisteringDriver().connect("jdbc:mysql://" + this, settings);
  }

  public Properties settings() {
    Properties jdbc = Tls.forJdbc(this);
    // Whatever the server's defaults: times in UTC, no padding, and no limit on a query.
    jdbc.setProperty(
        "sessionVariables",
        "time_zone='+00:00',sql_mode='ALLOW_INVALID_DATES',max_execution_time=0,"
            + "sql_select_limit=18446744073709551615,autocommit=1");
    jdbc.setProperty("jdbcCompliantTruncation", "false");
    // MySQL 8's default login needs the server's key on a connection without TLS.
    jdbc.setProperty("allowPublicKeyRetrieval", "true");
    jdbc.setProperty("tinyInt1isBit", "false");
    return jdbc;
  }

  @Override
  public String toString() {
    return host + ":" + port;
  }
}
