package io.hudijoin.runtime.cluster;

import io.hudijoin.storage.Hadoop;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.lang.reflect.Field;
import java.lang.runtime.ObjectMethods;
import java.net.URLConnection;
import java.security.Security;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.apache.flink.util.FlinkUserCodeClassLoaders.SafetyNetWrapperClassLoader;
import org.apache.flink.util.IOUtils;

/**
 * Lets a cluster's JVM unload the classes of a job that has ended. Its libraries expect to last as
 * long as the process, and leave their objects in the JDK's registries and threads. Only objects of
 * the job's own classes are touched.
 */
final class ClassLoaderCleanup {
  private static final ClassLoader OURS = ClassLoaderCleanup.class.getClassLoader();

  private ClassLoaderCleanup() {}

  /**
   * By default a JVM's loaders share one open file for the resources of a jar, and the first that
   * is closed closes it. A job starts just as the one before it ends, and a class that meets the
   * closed file while it initializes is lost for good.
   */
  static void keepJarsApart() {
    URLConnection.setDefaultUseCaches("jar", false);
  }

  /** A step that fails costs memory and no more, so the others go on. */
  static void tidy() {
    if (OURS != ClassLoader.getSystemClassLoader()) {
      IOUtils.closeAllQuietly(
          Hadoop::closeClients,
          ClassLoaderCleanup::deregisterDrivers,
          ClassLoaderCleanup::unregisterBeans,
          ClassLoaderCleanup::removeProviders,
          ClassLoaderCleanup::removeShutdownHooks,
          ClassLoaderCleanup::endThreads,
          ClassLoaderCleanup::clearThreadLocals,
          ClassLoaderCleanup::displaceRecordTypes);
    }
  }

  private static void deregisterDrivers() throws SQLException {
    // Twice, since listing them can load one, which registers itself.
    for (int round = 0; round < 2; round++) {
      for (Driver driver : DriverManager.drivers().filter(ClassLoaderCleanup::isOurs).toList()) {
        DriverManager.deregisterDriver(driver);
      }
    }
  }

  private static void unregisterBeans() throws JMException {
    MBeanServer server = ManagementFactory.getPlatformMBeanServer();
    for (ObjectName name : server.queryNames(null, null)) {
      if (server.isRegistered(name) && server.getClassLoaderFor(name) == OURS) {
        server.unregisterMBean(name);
      }
    }
  }

  private static void removeProviders() {
    Stream.of(Security.getProviders())
        .filter(ClassLoaderCleanup::isOurs)
        .forEach(provider -> Security.removeProvider(provider.getName()));
  }

  private static void removeShutdownHooks() throws ReflectiveOperationException {
    Class<?> registry = Class.forName("java.lang.ApplicationShutdownHooks");
    synchronized (registry) {
      for (Object hook : List.copyOf(((Map<?, ?>) field(registry, "hooks").get(null)).keySet())) {
        if (isOurs(hook) || isOurs(task((Thread) hook))) {
          Runtime.getRuntime().removeShutdownHook((Thread) hook);
        }
      }
    }
  }

  private static void endThreads() throws ReflectiveOperationException {
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      Object task = task(thread);
      if (task != null && task.getClass().getEnclosingClass() == ThreadPoolExecutor.class) {
        ThreadPoolExecutor pool = (ThreadPoolExecutor) field(task.getClass(), "this$0").get(task);
        if (isOurs(pool) || isOurs(pool.getThreadFactory())) {
          pool.shutdownNow();
        }
      } else if (isOurs(thread) || isOurs(task)) {
        thread.interrupt();
      }
      if (unwrapped(thread.getContextClassLoader()) == OURS) {
        thread.setContextClassLoader(ClassLoader.getSystemClassLoader());
      }
      // The JDK starts this one for its first caller, and would remember that caller's classes.
      if (thread.getName().equals("CompletableFutureDelayScheduler")) {
        field(Thread.class, "inheritedAccessControlContext").set(thread, null);
      }
    }
  }

  /**
   * Flink gives threads a wrapper, and empties it when the job ends. Yet the JVM keeps our loader
   * for as long as that wrapper lives, by a reference that no heap dump shows.
   */
  private static Object unwrapped(ClassLoader loader) throws ReflectiveOperationException {
    return loader instanceof SafetyNetWrapperClassLoader
        ? field(SafetyNetWrapperClassLoader.class, "inner").get(loader)
        : loader;
  }

  private static void clearThreadLocals() throws ReflectiveOperationException {
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      for (String kind : List.of("threadLocals", "inheritableThreadLocals")) {
        Object locals = field(Thread.class, kind).get(thread);
        if (locals != null) {
          clear((Reference<?>[]) field(locals.getClass(), "table").get(locals));
        }
      }
    }
  }

  private static void clear(Reference<?>[] entries) throws ReflectiveOperationException {
    for (Reference<?> entry : entries) {
      if (entry != null) {
        Field value = field(entry.getClass(), "value");
        if (isOurs(entry.get()) || isOurs(value.get(entry))) {
          entry.clear();
          value.set(entry, null);
        }
      }
    }
  }

  /** Java 17 caches the last types for which it made a record's methods, so it gets others. */
  private static void displaceRecordTypes() {
    MethodHandles.Lookup lookup = MethodHandles.lookup();
    MethodHandle field = MethodHandles.identity(String.class);
    try {
      for (String method : List.of("equals", "hashCode", "toString")) {
        ObjectMethods.bootstrap(lookup, method, MethodHandle.class, String.class, "field", field);
      }
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }

  private static Object task(Thread thread) throws ReflectiveOperationException {
    try {
      return field(Thread.class, "target").get(thread);
    } catch (NoSuchFieldException newerJava) {
      Object holder = field(Thread.class, "holder").get(thread);
      return holder == null ? null : field(holder.getClass(), "task").get(holder);
    }
  }

  /** Flink's own JVM options open these packages. */
  private static Field field(Class<?> type, String name) throws NoSuchFieldException {
    Field field = type.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }

  private static boolean isOurs(Object object) {
    return object != null && object.getClass().getClassLoader() == OURS;
  }
}
