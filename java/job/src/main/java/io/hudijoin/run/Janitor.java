package io.hudijoin.run;

import com.mysql.cj.jdbc.AbandonedConnectionCleanupThread;
import io.hudijoin.store.Hadoop;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.apache.flink.util.IOUtils;

/** Lets a cluster's JVM unload the job's classes. */
final class Janitor {
  private static final ClassLoader OURS = Janitor.class.getClassLoader();

  private Janitor() {}

  static void tidy() {
    if (OURS != ClassLoader.getSystemClassLoader()) {
      IOUtils.closeAllQuietly(Hadoop::closeClients, Janitor::releaseJdbc);
    }
  }

  private static void releaseJdbc() throws SQLException {
    AbandonedConnectionCleanupThread.uncheckedShutdown();
    for (Driver driver : DriverManager.drivers().toList()) {
      if (driver.getClass().getClassLoader() == OURS) {
        DriverManager.deregisterDriver(driver);
      }
    }
  }
}
