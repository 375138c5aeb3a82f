package io.hudijoin.runtime.cluster;

import io.hudijoin.codec.Json;
import io.hudijoin.deployment.JobRecord;
import io.hudijoin.error.Cause;
import io.hudijoin.storage.Location;
import io.hudijoin.storage.fencing.Fence;
import io.hudijoin.storage.fencing.Lease;
import io.hudijoin.topology.FlinkSettings;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.runtime.state.StateBackend;
import org.apache.flink.runtime.state.StateBackendFactory;
import org.apache.flink.state.rocksdb.EmbeddedRocksDBStateBackendFactory;

/**
 * Admits a task on a cluster: it checks the JVM, and raises the {@link Fence} for the task's
 * attempt. It is the job's factory of state backends, which is the one thing that Flink calls in
 * every task before any operator. The backend is plain RocksDB.
 */
public final class TaskEntry implements StateBackendFactory<StateBackend> {
  private static final ConfigOption<String> RUN =
      ConfigOptions.key("hudijoin.run").stringType().noDefaultValue();

  private static final Lock TURN = new ReentrantLock();
  private static final Map<Location, Attempt> ATTEMPTS = new HashMap<>();

  private record Run(String lease, String name, List<String> folders) {}

  private record Attempt(Lease.Term term, Fence fence, Set<Thread> tasks) {}

  /** Flink's settings for a run on a cluster, under which each of its tasks passes through here. */
  static Configuration settings(JobRecord record) throws IOException {
    Lease.Term term = record.lease().orElseThrow().term();
    List<String> folders = JobRecord.written(record.plan().job());
    return FlinkSettings.forCluster(record)
        .set(StateBackendOptions.STATE_BACKEND, TaskEntry.class.getName())
        .set(RUN, Json.print(new Run(term.folder().path(), term.run(), folders)));
  }

  /** Hudi's timeline and MySQL's dates pass through the JVM's calendar, and names its encoding. */
  static void requireFitJvm() {
    if (!ZoneId.systemDefault().normalized().equals(ZoneOffset.UTC)
        || !Charset.defaultCharset().equals(StandardCharsets.UTF_8)) {
      throw Cause.ENVIRONMENT.refusal(
          "A JVM of the cluster runs in %s with %s, and the job needs UTC and UTF-8."
              .formatted(ZoneId.systemDefault(), Charset.defaultCharset()),
          "add -Duser.timezone=UTC -Dfile.encoding=UTF-8 to env.java.opts.all in the cluster's"
              + " config.yaml, and restart the cluster.");
    }
  }

  @Override
  public StateBackend createFromConfig(ReadableConfig settings, ClassLoader loader)
      throws IOException {
    requireFitJvm();
    ClassLoaderCleanup.keepJarsApart();
    // The job manager and the client make a backend too.
    if (Thread.currentThread().getThreadGroup().getName().equals("Flink Task Threads")) {
      // Hudi's size estimator would try to attach to its own JVM.
      System.setProperty("jol.skipHotspotSAAttach", "true");
      System.setProperty("jol.skipDynamicAttach", "true");
      try {
        admit(Json.parse(settings.get(RUN), Run.class));
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException("The task was cancelled");
      }
    }
    return new EmbeddedRocksDBStateBackendFactory().createFromConfig(settings, loader);
  }

  /**
   * A fence is for the whole process, so it moves on only when the last attempt's tasks are gone.
   */
  private static void admit(Run run) throws InterruptedException {
    Location lease = new Location(run.lease);
    TURN.lockInterruptibly();
    try {
      Attempt last = ATTEMPTS.get(lease);
      if (last != null && last.tasks.contains(Thread.currentThread())) {
        return;
      }
      Lease.Term term = Lease.currentOf(lease, run.name);
      if (last == null || !last.term.equals(term)) {
        if (last != null) {
          for (Thread task : last.tasks) {
            task.join();
          }
          last.fence.close();
        }
        ATTEMPTS.put(lease, new Attempt(term, Fence.raise(term, run.folders), new HashSet<>()));
      }
      ATTEMPTS.get(lease).tasks.add(Thread.currentThread());
    } finally {
      TURN.unlock();
    }
  }
}
