package io.hudijoin.mysql;

import com.mysql.cj.jdbc.NonRegisteringDriver;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.Properties;
import java.util.StringJoiner;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * MySQL's JDBC driver, except that a snapshot reads the same values as the binlog gives.
 *
 * <p>Flink CDC reads a chunk with {@code SELECT *}, as text. That rounds a FLOAT to six digits, and
 * Debezium's parser drops the sign of a TIME between minus one hour and zero. So the query is
 * rewritten: a FLOAT is read as a DOUBLE, and such a TIME is moved out of MySQL's range, for {@link
 * #time} to move back.
 */
public final class ExactDriver extends NonRegisteringDriver {
  private static final Pattern CHUNK_QUERY =
      Pattern.compile("SELECT \\* (FROM `(?:[^`]|``)+`\\.`(?:[^`]|``)+`)(.*)", Pattern.DOTALL);
  private static final int SHIFT_HOURS = 1000;
  private static final long SHIFT_MICROS = TimeUnit.HOURS.toMicros(SHIFT_HOURS);

  public ExactDriver() throws SQLException {}

  static long time(long micros) {
    return micros <= -SHIFT_MICROS ? micros + SHIFT_MICROS : micros;
  }

  @Override
  public Connection connect(String url, Properties properties) throws SQLException {
    Connection connection = super.connect(url, properties);
    return (Connection)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {Connection.class},
            (proxy, method, arguments) -> {
              if (method.getName().equals("prepareStatement")) {
                arguments[0] = rewrite((String) arguments[0], connection);
              }
              try {
                return method.invoke(connection, arguments);
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            });
  }

  private static String rewrite(String sql, Connection connection) throws SQLException {
    Matcher chunk = CHUNK_QUERY.matcher(sql);
    if (!chunk.matches()) {
      return sql;
    }
    StringJoiner list = new StringJoiner(", ", "SELECT ", " ");
    try (Statement statement = connection.createStatement();
        ResultSet none = statement.executeQuery("SELECT * " + chunk.group(1) + " LIMIT 0")) {
      ResultSetMetaData columns = none.getMetaData();
      for (int i = 1; i <= columns.getColumnCount(); i++) {
        String name = "`" + columns.getColumnName(i).replace("`", "``") + "`";
        list.add(
            switch (columns.getColumnType(i)) {
              case Types.REAL -> "%s * 1e0 AS %s".formatted(name, name);
              case Types.TIME ->
                  "REPLACE(CAST(%s AS CHAR), '-00:', '-%d:') AS %s"
                      .formatted(name, SHIFT_HOURS, name);
              default -> name;
            });
      }
    }
    return list + chunk.group(1) + chunk.group(2);
  }
}
