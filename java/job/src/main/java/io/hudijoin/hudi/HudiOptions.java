package io.hudijoin.hudi;

import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.flink.util.function.FunctionUtils;
import org.apache.hudi.common.config.ConfigProperty;
import org.apache.hudi.common.config.HoodieMemoryConfig;
import org.apache.hudi.common.config.HoodieStorageConfig;
import org.apache.hudi.config.HoodieArchivalConfig;
import org.apache.hudi.config.HoodieCleanConfig;
import org.apache.hudi.config.HoodieCompactionConfig;
import org.apache.hudi.config.HoodieWriteConfig;

/** The Hudi settings that the commit protocol needs, and those that a user may add. */
public final class HudiOptions {
  /** How many bytes of rows a writer folds before it writes them early. */
  public static final String BUFFER_BYTES = "hoodie.write.buffer.limit.bytes";

  /** How much memory a compaction may take for the keys of a file group's log files. */
  public static final String COMPACTION_BYTES = "hoodie.memory.compaction.max.size";

  /** Sizes alone, so they serve for reading too: a table's own settings say how its rows merge. */
  public static final Map<String, String> DEFAULTS =
      Map.ofEntries(
          Map.entry(BUFFER_BYTES, "33554432"),
          Map.entry("hoodie.memory.merge.max.size", "268435456"),
          Map.entry(COMPACTION_BYTES, "268435456"),
          // Hudi's default takes 16 MB for each open log file.
          Map.entry("hoodie.memory.dfs.buffer.max.size", "131072"),
          Map.entry("hoodie.memory.spillable.map.path", System.getProperty("java.io.tmpdir") + "/"),
          // It serves an index that we never call, and takes 400 KB in each file.
          Map.entry("hoodie.parquet.bloom.filter.enabled", "false"),
          Map.entry("hoodie.parquet.compression.codec", "snappy"));

  private static final Map<String, String> FIXED =
      Map.ofEntries(
          Map.entry("hoodie.write.auto.upgrade", "false"),
          // Our input is in order per key.
          Map.entry("hoodie.write.record.merge.mode", "COMMIT_TIME_ORDERING"),
          // We place rows ourselves. The Java client rejects BUCKET, and the index is never called.
          Map.entry("hoodie.index.type", "SIMPLE"),
          Map.entry("hoodie.write.record.positions", "false"),
          // By default a record that cannot be written is dropped.
          Map.entry("hoodie.write.ignore.failed", "false"),
          // A pending instant may belong to a checkpoint. The committer knows which do not.
          Map.entry("hoodie.clean.failed.writes.policy", "NEVER"),
          // The cleaner runs these, since they must wait for readers.
          Map.entry("hoodie.clean.automatic", "false"),
          Map.entry("hoodie.archive.automatic", "false"),
          Map.entry("hoodie.clean.policy", "KEEP_LATEST_COMMITS"),
          Map.entry("hoodie.compact.inline", "false"),
          Map.entry("hoodie.metadata.enable", "false"),
          Map.entry("hoodie.embed.timeline.server", "false"),
          Map.entry("hoodie.write.markers.type", "DIRECT"));

  /** Options that change sizes and schedules, and never a row. */
  private static final List<String> TUNABLE_PREFIXES =
      List.of(
          BUFFER_BYTES,
          // The cleaner reads these, and keeps no less than they ask.
          "hoodie.clean.automatic",
          "hoodie.clean.commits.retained",
          "hoodie.clean.fileversions.retained",
          "hoodie.compact.inline.max.delta.",
          "hoodie.compact.inline.trigger.strategy",
          "hoodie.compaction.target.io",
          "hoodie.keep.",
          "hoodie.logfile.data.block.max.size",
          "hoodie.logfile.max.size",
          "hoodie.memory.",
          "hoodie.parquet.block.size",
          "hoodie.parquet.bloom.filter.enabled",
          "hoodie.parquet.compression.codec",
          "hoodie.parquet.dictionary.enabled",
          "hoodie.parquet.page.size");

  private static final Map<String, String> CHOICES =
      Map.of(
          // Codecs that are in our jar and that hudi-rs reads.
          "hoodie.parquet.compression.codec",
          "gzip|snappy|uncompressed|zstd",
          "hoodie.compact.inline.trigger.strategy",
          "NUM_AND_TIME|NUM_COMMITS|NUM_COMMITS_AFTER_LAST_REQUEST|NUM_OR_TIME|TIME_ELAPSED");

  private HudiOptions() {}

  public static Properties resolve(Map<String, String> users) {
    Properties all = new Properties();
    all.putAll(DEFAULTS);
    all.putAll(users);
    all.putAll(FIXED);
    return all;
  }

  /** Refuses an option that is misspelt, could make the table wrong, or has a value of no use. */
  public static void check(String table, Map<String, String> options) {
    if (options.isEmpty()) {
      return;
    }
    SortedMap<String, ConfigProperty<?>> tunable = tunable();
    for (String key : options.keySet()) {
      if (!tunable.containsKey(key)) {
        throw refusal(
            table,
            "sets the Hudi option " + key + ", which is misspelt or could make the table wrong.",
            "remove it, or use one of " + String.join(", ", tunable.keySet()) + ".");
      }
      String pattern = valuePattern(tunable.get(key));
      if (!options.get(key).matches(pattern)) {
        String found = "sets %s to '%s'.".formatted(key, options.get(key));
        throw refusal(table, found, "give a value that matches " + pattern + ".");
      }
    }
    Properties all = resolve(options);
    if (number(all, HoodieArchivalConfig.MAX_COMMITS_TO_KEEP)
        <= number(all, HoodieArchivalConfig.MIN_COMMITS_TO_KEEP)) {
      throw refusal(
          table,
          "has a hoodie.keep.max.commits (default 30) that is not above its hoodie.keep.min.commits"
              + " (default 20).",
          "set both.");
    }
  }

  private static Refusal refusal(String table, String found, String fix) {
    return Cause.INVALID_JOB.refusal("Table " + table + " " + found, fix).about(table);
  }

  public static int number(Properties options, ConfigProperty<String> option) {
    return Integer.parseInt(options.getProperty(option.key(), option.defaultValue()));
  }

  private static String valuePattern(ConfigProperty<?> option) {
    if (CHOICES.containsKey(option.key())) {
      return CHOICES.get(option.key());
    }
    String example =
        option.hasDefaultValue()
            ? option.defaultValue().toString()
            : DEFAULTS.getOrDefault(option.key(), "");
    return Stream.of("true|false", "[0-9]+", "[0-9.]+")
        .filter(example::matches)
        .findFirst()
        .orElse(".+");
  }

  private static SortedMap<String, ConfigProperty<?>> tunable() {
    SortedMap<String, ConfigProperty<?>> found = new TreeMap<>();
    for (Class<?> config :
        List.of(
            HoodieWriteConfig.class,
            HoodieCompactionConfig.class,
            HoodieArchivalConfig.class,
            HoodieCleanConfig.class,
            HoodieStorageConfig.class,
            HoodieMemoryConfig.class)) {
      for (Field field : config.getFields()) {
        if (FunctionUtils.uncheckedFunction(field::get).apply(null)
                instanceof ConfigProperty<?> option
            && TUNABLE_PREFIXES.stream().anyMatch(option.key()::startsWith)) {
          found.put(option.key(), option);
        }
      }
    }
    return found;
  }
}
