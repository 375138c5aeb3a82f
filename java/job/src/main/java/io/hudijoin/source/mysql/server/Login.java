package io.hudijoin.source.mysql.server;

import com.mysql.cj.jdbc.NonRegisteringDriver;
import io.hudijoin.description.Access;
import io.hudijoin.description.JobDefinition.MySqlLogin;
import io.hudijoin.description.JobDescription.Server;
import java.io.Serializable;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;

/**
 * How a server is reached. All JDBC connections have its settings, so they all see the same values.
 *
 * @param authorities certificates in PEM, or null for those that Java trusts
 */
public record Login(String host, int port, String user, String tls, String authorities)
    implements Serializable {
  private static final int CONNECT_MILLIS = 30_000;
  private static final int PROBE_CONNECT_MILLIS = 5_000;
  private static final int PROBE_ANSWER_MILLIS = 10_000;
  private static final String NO_LIMIT = "sql_select_limit=18446744073709551615,autocommit=1";

  public Login {
    host = host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host;
  }

  public static Login of(Server server) {
    Access access = server.access();
    return new Login(
        server.host(), server.port(), server.user(), access.tls(), access.authorities());
  }

  /** Refuses a file of authorities that has none. The mode may still be "preferred". */
  public static Login of(MySqlLogin login) {
    String authorities =
        login.tlsCa() == null ? login.authorities() : Tls.readAuthorities(login.tlsCa());
    return new Login(login.host(), login.port(), login.user(), login.tls(), authorities);
  }

  public Connection connect(String password) throws SQLException {
    return connect(password, settings(), CONNECT_MILLIS);
  }

  /**
   * A connection for looking at a server. It soon gives up on one that hangs, sets nothing that an
   * unsupported server lacks, and gets fresh statistics.
   */
  public Connection probe(String password) throws SQLException {
    Properties settings = settings();
    settings.setProperty("sessionVariables", "sql_mode=''," + NO_LIMIT);
    settings.setProperty("socketTimeout", String.valueOf(PROBE_ANSWER_MILLIS));
    Connection connection = connect(password, settings, PROBE_CONNECT_MILLIS);
    try (Statement session = connection.createStatement()) {
      session.execute(
          "SET sql_quote_show_create = 1 /*!80003 , information_schema_stats_expiry = 0 */");
      return connection;
    } catch (SQLException e) {
      connection.close();
      throw e;
    }
  }

  private Connection connect(String password, Properties settings, int connectMillis)
      throws SQLException {
    settings.setProperty("user", user);
    settings.setProperty("password", password);
    settings.setProperty("characterEncoding", "UTF-8");
    // Without this the driver would decode text by its own tables, which differ from MySQL's.
    settings.setProperty("characterSetResults", "UTF-8");
    settings.setProperty("connectTimeout", String.valueOf(connectMillis));
    return new NonRegisteringDriver().connect("jdbc:mysql://" + this, settings);
  }

  public Properties settings() {
    Properties jdbc = Tls.forJdbc(this);
    // Whatever the server's defaults: times in UTC, no padding, and no limit on a query.
    jdbc.setProperty(
        "sessionVariables",
        "time_zone='+00:00',sql_mode='ALLOW_INVALID_DATES',max_execution_time=0," + NO_LIMIT);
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
