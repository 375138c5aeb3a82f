package io.hudijoin.topology;

import io.hudijoin.deployment.JobRecord;
import io.hudijoin.deployment.SavedStates;
import io.hudijoin.description.JobDescription;
import io.hudijoin.error.Cause;
import io.hudijoin.storage.Location;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigUtils;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.HeartbeatManagerOptions;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.MetricOptions;
import org.apache.flink.configuration.NettyShuffleEnvironmentOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.RpcOptions;
import org.apache.flink.configuration.StateLatencyTrackOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.configuration.WebOptions;
import org.apache.flink.state.rocksdb.RocksDBConfigurableOptions;
import org.apache.flink.state.rocksdb.RocksDBOptions;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Flink's configuration: our defaults, then the user's options, then what the promise rests on. */
public final class FlinkSettings {
  /** The major and minor version that the jar is built for. */
  public static final String VERSION = "2.2";

  private static final Logger LOG = LoggerFactory.getLogger(FlinkSettings.class);
  private static final String LOOPBACK = "127.0.0.1";

  private static final Map<String, String> DEFAULTS =
      Map.ofEntries(
          Map.entry("taskmanager.memory.managed.size", "512m"),
          Map.entry("taskmanager.memory.network.min", "128m"),
          Map.entry("taskmanager.memory.network.max", "128m"),
          Map.entry("execution.checkpointing.incremental", "true"),
          Map.entry("state.backend.rocksdb.use-bloom-filter", "true"),
          Map.entry("state.backend.rocksdb.compression.per.level", "LZ4_COMPRESSION"),
          // A large file's whole filter is more than a shard of the cache keeps, and each
          // look-up would read it again.
          Map.entry("state.backend.rocksdb.memory.partitioned-index-filters", "true"),
          Map.entry("state.backend.rocksdb.options-factory", TieredCompaction.class.getName()),
          // Each barrier flushes the buffers, and nothing shows in a table before one.
          Map.entry("execution.buffer-timeout.interval", "500ms"),
          Map.entry("restart-strategy.type", "exponential-delay"),
          Map.entry("restart-strategy.exponential-delay.backoff-multiplier", "2"),
          Map.entry("restart-strategy.exponential-delay.max-backoff", "30s"),
          Map.entry("restart-strategy.exponential-delay.reset-backoff-threshold", "10min"),

          // Flink would end the whole process for a task that is slow to cancel.
          Map.entry("task.cancellation.timeout", "0"),
          // Both sides are in one process, so a missed heartbeat can only be a long pause.
          Map.entry("heartbeat.timeout", "1d"),
          Map.entry("pekko.ask.timeout", "2min"),
          Map.entry("rest.bind-port", "0"));

  private static final Map<String, String> FIXED =
      Map.ofEntries(
          // The join and the sink flush at barriers, so nothing may overtake one.
          Map.entry("execution.checkpointing.mode", "EXACTLY_ONCE"),
          Map.entry("execution.checkpointing.unaligned.enabled", "false"),
          Map.entry("execution.checkpointing.max-concurrent-checkpoints", "1"),
          Map.entry("execution.checkpointing.storage", "filesystem"),
          Map.entry("execution.checkpointing.create-subdir", "false"),
          Map.entry(
              "execution.checkpointing.externalized-checkpoint-retention",
              "RETAIN_ON_CANCELLATION"),
          Map.entry("execution.state-recovery.claim-mode", "CLAIM"),
          Map.entry("execution.state-recovery.ignore-unclaimed-state", "false"),
          Map.entry("execution.runtime-mode", "STREAMING"),
          Map.entry("jobmanager.scheduler", "Default"),
          Map.entry("jobmanager.execution.failover-strategy", "full"),
          // The joins write to RocksDB themselves.
          Map.entry("state.backend.type", "rocksdb"),
          Map.entry("state.changelog.enabled", "false"),
          Map.entry("pipeline.max-parallelism", Integer.toString(SavedStates.KEY_GROUPS)),
          Map.entry("pipeline.generic-types", "false"),
          Map.entry("pipeline.auto-generate-uids", "false"),
          // No operator changes a record that it has passed on.
          Map.entry("pipeline.object-reuse", "true"),
          Map.entry("rest.address", LOOPBACK),
          Map.entry("rest.bind-address", LOOPBACK),
          Map.entry("jobmanager.rpc.address", LOOPBACK),
          Map.entry("jobmanager.bind-host", LOOPBACK),
          Map.entry("taskmanager.host", LOOPBACK),
          Map.entry("taskmanager.bind-host", LOOPBACK),
          Map.entry("web.submit.enable", "false"));

  /** Set from the job's own arguments and record. */
  private static final Set<String> DERIVED =
      Set.of(
          "pipeline.name",
          "parallelism.default",
          "taskmanager.numberOfTaskSlots",
          "execution.checkpointing.interval",
          "execution.checkpointing.dir",
          "execution.checkpointing.savepoint-dir",
          "execution.state-recovery.path");

  /** Options of Flink's processes, which a job cannot set on a cluster that runs already. */
  private static final Pattern OF_THE_CLUSTER =
      Pattern.compile("(heartbeat|io|jobmanager|metrics|pekko|rest|task|taskmanager|web)\\..*");

  private FlinkSettings() {}

  /** It claims the newest saved state, as does {@link #forCluster}. */
  public static Configuration embedded(JobRecord record) throws IOException {
    String scratch = record.scratch().toString();
    Map<String, String> all = new HashMap<>(Map.of("io.tmp.dirs", scratch, "web.tmpdir", scratch));
    all.putAll(of(record));
    return Configuration.fromMap(all);
  }

  public static Configuration forCluster(JobRecord record) throws IOException {
    Map<String, String> all = of(record);
    ofTheCluster(all).forEach(all::remove);
    return Configuration.fromMap(all);
  }

  public static List<String> ofTheCluster(Map<String, String> options) {
    return options.keySet().stream().filter(OF_THE_CLUSTER.asMatchPredicate()).sorted().toList();
  }

  /** How long a checkpoint may stand still. That is what Flink's timeout for one means here. */
  public static Duration checkpointLimit(JobDescription job) {
    return Configuration.fromMap(job.options()).get(CheckpointingOptions.CHECKPOINTING_TIMEOUT);
  }

  public static boolean resumes(Configuration settings) {
    return settings.contains(StateRecoveryOptions.SAVEPOINT_PATH);
  }

  private static Map<String, String> of(JobRecord record) throws IOException {
    JobDescription job = record.plan().job();
    Map<String, String> all = of(job);
    all.put("execution.checkpointing.dir", record.states().checkpoints().url());
    all.put("execution.checkpointing.savepoint-dir", record.states().savepoints().url());
    Location saved = record.states().claimNewest().orElse(null);
    if (saved == null) {
      LOG.info("Job {} starts with no saved state", job.name());
    } else {
      LOG.info("Job {} restores from {}", job.name(), saved);
      all.put(StateRecoveryOptions.SAVEPOINT_PATH.key(), saved.url());
    }
    return all;
  }

  public static Map<String, String> of(JobDescription job) {
    Map<String, String> all = new HashMap<>(DEFAULTS);
    // Merging by size can leave retired rows in the oldest file long after they are gone.
    boolean retires = job.writes().stream().anyMatch(write -> write.input().retires());
    all.put("state.backend.rocksdb.compaction.style", retires ? "LEVEL" : "UNIVERSAL");
    // Flushing them by time takes a thread for each edge.
    all.put("execution.buffer-timeout.enabled", Boolean.toString(!job.hasManyTables()));
    all.putAll(job.options());
    all.putAll(FIXED);
    // The sinks keep the limit, in their own way.
    all.put(CheckpointingOptions.CHECKPOINTING_TIMEOUT.key(), "365d");
    all.put("pipeline.name", job.name());
    all.put("parallelism.default", Integer.toString(job.parallelism()));
    all.put("execution.checkpointing.interval", job.commitEveryMillis() + "ms");
    return all;
  }

  /** Refuses an option that is misspelt, is ours to set, or has a value that Flink cannot parse. */
  public static void check(Map<String, String> options) {
    if (options.isEmpty()) {
      return;
    }
    Map<String, ConfigOption<?>> known = known();
    for (String key : options.keySet()) {
      if (FIXED.containsKey(key) || DERIVED.contains(key)) {
        throw Cause.INVALID_JOB.refusal(
            "The Flink option " + key + " is set by hudijoin, which depends on it.",
            "remove it. Job() has the arguments parallelism, commit_every and state.");
      } else if (!known.containsKey(key)) {
        throw Cause.INVALID_JOB.refusal(
            "Flink has no option " + key + " that applies to this job.",
            "check its spelling against Flink 2.2's configuration page.");
      }
      try {
        Configuration.fromMap(Map.of(key, options.get(key))).get(known.get(key));
      } catch (IllegalArgumentException e) {
        throw Cause.INVALID_JOB.refusal(
            "The Flink option %s cannot be '%s'.".formatted(key, options.get(key)),
            "see Flink 2.2's configuration page for its values.");
      }
    }
  }

  private static Map<String, ConfigOption<?>> known() {
    Map<String, ConfigOption<?>> known = new HashMap<>();
    for (Class<?> group :
        List.of(
            CheckpointingOptions.class,
            CoreOptions.class,
            ExecutionOptions.class,
            HeartbeatManagerOptions.class,
            JobManagerOptions.class,
            MetricOptions.class,
            NettyShuffleEnvironmentOptions.class,
            PipelineOptions.class,
            RestOptions.class,
            RestartStrategyOptions.class,
            RpcOptions.class,
            StateLatencyTrackOptions.class,
            TaskManagerOptions.class,
            WebOptions.class,
            RocksDBOptions.class,
            RocksDBConfigurableOptions.class)) {
      ConfigUtils.getAllConfigOptions(group).forEach(option -> known.put(option.key(), option));
    }
    return known;
  }
}
