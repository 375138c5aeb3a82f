package io.hudijoin.sql.table;

import io.hudijoin.description.Declaration;
import io.hudijoin.description.JobDescription.FromHudi;
import io.hudijoin.description.catalog.Registration;
import io.hudijoin.hudi.HudiOptions;
import io.hudijoin.sql.script.Literals;
import io.hudijoin.sql.script.Options;
import io.hudijoin.sql.script.Script;
import io.hudijoin.sql.script.ScriptError;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** The connector hudi. All of a table's options are checked, whether it is read or written. */
public final class HudiConnector {
  private static final String STREAMING = "read.streaming.enabled";
  private static final String[] START = {"read.start-commit", "read.streaming.start-commit"};
  private static final String[] TYPE = {"table.type", "hoodie.datasource.write.table.type"};
  private static final String[] VERSION = {"write.table.version", "hoodie.write.table.version"};
  private static final String WITHIN = "hudijoin.compact-within";
  private static final String[] ORDERING = {
    "precombine.field",
    "write.precombine.field",
    "ordering.fields",
    "hoodie.datasource.write.precombine.field"
  };

  /** Hudi's own names for options of its Flink connector. */
  private static final Map<String, String> RENAMED =
      Map.of(
          "compaction.delta_commits", "hoodie.compact.inline.max.delta.commits",
          "compaction.delta_seconds", "hoodie.compact.inline.max.delta.seconds",
          "compaction.trigger.strategy", "hoodie.compact.inline.trigger.strategy",
          "archive.min_commits", "hoodie.keep.min.commits",
          "archive.max_commits", "hoodie.keep.max.commits");

  private static final String[] PAYLOAD = {
    "payload.class", "write.payload.class", "hoodie.datasource.write.payload.class"
  };
  private static final String MODEL = "org.apache.hudi.common.model.";

  /** The values with which an option asks for what hudijoin does anyway. */
  private static final Map<String, String> USUAL =
      Map.of(
          "hoodie.datasource.merge.type", "payload_combine",
          "hoodie.datasource.write.operation", "upsert",
          "hoodie.index.bucket.engine", "SIMPLE",
          "hoodie.table.base.file.format", "PARQUET",
          "hoodie.write.concurrency.mode", "SINGLE_WRITER",
          "read.utc-timezone", "true",
          "write.insert.cluster", "false",
          "write.utc-timezone", "true");

  private static final List<String> TUNING =
      List.of(
          "*.tasks",
          "cdc.enabled",
          "changelog.enabled",
          "clean.*",
          "clustering.*",
          "compaction.max_memory",
          "compaction.target_io",
          "compaction.timeout.seconds",
          "hoodie.bucket.index.hash.field",
          "hoodie.clean*",
          "hoodie.datasource.write.hive_style_partitioning",
          "hoodie.embed.timeline.server",
          "hoodie.index.type",
          "hoodie.metadata.enable",
          "hoodie.table.name",
          "index.bootstrap.enabled",
          "index.state.ttl",
          "index.type",
          "metadata.*",
          "read.data.skipping.enabled",
          "read.rate.limit",
          "read.streaming.check-interval",
          "read.streaming.skip_*",
          "write.batch.size",
          "write.log*",
          "write.merge.max_memory",
          "write.parquet.*",
          "write.precombine",
          "write.rate.limit",
          "write.retry.*",
          "write.task.max.size");

  private static final Map<String, String> REFUSED =
      Map.of(
          "read.end-commit", "would leave later changes out.",
          "*payload.class", "merges versions in its own way. Here the newest replaces the row.",
          "record.merger.*", "merges versions in its own way. Here the newest replaces the row.");

  private final Table table;
  private final Options options;
  private final String path;
  private final List<String> key;
  private final String ordering;
  private final Registration catalog;
  private final Map<String, Object> arguments = new HashMap<>();

  public HudiConnector(Table table) {
    this.table = table;
    options = table.options();
    List.of("connector", STREAMING, START[0], START[1]).forEach(options::text);
    path = folder();
    arguments.put("path", path);
    List<String> declared = columns(table.key(), "hoodie.datasource.write.recordkey.field");
    key = declared.isEmpty() && table.storedNames().contains("uuid") ? List.of("uuid") : declared;
    List<String> partitionBy =
        columns(table.partitionBy(), "hoodie.datasource.write.partitionpath.field");
    arguments.put("partition_by", partitionBy);
    String orderedBy = orderingColumn();
    ordering = lastChangeWins() ? null : orderedBy;
    options.allowOnly(USUAL, "");
    options.only("upsert", "A table holds one row for each key.", "write.operation");
    options.only("false", "No row is skipped.", "write.ignore.failed");
    options.only("snapshot", "", "hoodie.datasource.query.type");
    options.choice(
        partitionBy.isEmpty() ? List.of("true", "false") : List.of("true"),
        "A key has one row, whatever its partition.",
        "index.global.enabled");
    boolean runs = options.flag("compaction.async.enabled", true);
    arguments.put("compaction", options.flag("compaction.schedule.enabled", true) && runs);
    arguments.put(
        "table_type", options.choice(List.of("COPY_ON_WRITE", "MERGE_ON_READ"), "", TYPE));
    arguments.put("buckets", options.number("hoodie.bucket.index.num.buckets"));
    arguments.put("soft_delete", options.filled("hudijoin.soft-delete"));
    arguments.put("table_version", tableVersion());
    String within = options.filled(WITHIN);
    if (within != null) {
      arguments.put("compact_within", Literals.millis(within, WITHIN, options.line(WITHIN)) + "ms");
    }
    Retention retention = Retention.of(options);
    arguments.put("retain", retention.hours() + "h");
    catalog = HiveSync.of(table, options, partitionBy);
    options.ignore(TUNING, "hudijoin tunes its own sink, and no row depends on that.");
    Map<String, String> hudiOptions = takeHudiOptions();
    hudiOptions.putAll(retention.options());
    arguments.put("options", hudiOptions);
    options.refuseRest(REFUSED, TUNING);
  }

  /** Adds the table's declaration to {@code sources}. */
  public FromHudi read(List<Declaration.Table> sources) {
    if (!options.flag(STREAMING, false)) {
      throw options.error(
          "is read without streaming. Flink would read it once; hudijoin follows it.",
          "give it 'read.streaming.enabled' = 'true'.",
          STREAMING);
    }
    options.only("earliest", "A table is read whole, and then followed.", START);
    if (options.text(START) == null) {
      String text = table + " is read whole, as with 'read.start-commit' = 'earliest'.";
      table.script().notice(table.line(), text);
    }
    sources.add(table.declaration(key));
    return new FromHudi(path);
  }

  /** Those of Python's {@code Job.write}, but for the stream and the name. */
  public Map<String, Object> arguments() {
    return arguments;
  }

  /** Null unless the table is to be registered in one. */
  public Registration catalog() {
    return catalog;
  }

  /** Empty if the table has none. */
  public List<String> key() {
    return key;
  }

  /** The column that orders the versions of a key, or null. */
  public String ordering() {
    return ordering;
  }

  /** For a table that no topic's records are ordered for. */
  public void noteUnusedOrdering() {
    if (ordering != null && options.text(ORDERING) != null) {
      String text = table + " is not ordered by " + ordering + ": a row's last change wins.";
      table.script().notice(options.line(ORDERING), text);
    }
  }

  private Integer tableVersion() {
    return options.text(VERSION) == null
        ? null
        : Integer.valueOf(options.choice(List.of("8", "6", "9"), "", VERSION));
  }

  private boolean lastChangeWins() {
    String why = "That merges versions in its own way. Here the newest replaces the row.";
    List<String> payloads =
        List.of(
            MODEL + "EventTimeAvroPayload",
            MODEL + "DefaultHoodieRecordPayload",
            MODEL + "OverwriteWithLatestAvroPayload");
    List<String> modes = List.of("EVENT_TIME_ORDERING", "COMMIT_TIME_ORDERING");
    String payload = options.choice(payloads, why, PAYLOAD);
    String mode = options.choice(modes, why, "hoodie.write.record.merge.mode");
    return payload.equals(payloads.get(2)) || mode.equals(modes.get(1));
  }

  private String orderingColumn() {
    String named = options.text(ORDERING);
    if (named == null) {
      return table.storedNames().contains("ts") ? "ts" : null;
    } else if (named.strip().matches("|no_precombine")) {
      return null;
    }
    table.requireColumns(List.of(named.strip()), options.line(ORDERING));
    return named.strip();
  }

  /** As the script spells it. */
  private String folder() {
    Script script = table.script();
    int line = options.line("path");
    String given = options.text("path");
    if (given != null) {
      script.check(line, "folder", given, "path");
    }
    if (table.warehouse() == null && given == null) {
      throw options.error(
          "has no 'path', and is not in a Hudi catalog.",
          "give it a 'path', put USE CATALOG before it, or name it in full, as in"
              + " lake.shop.orders.");
    } else if (table.warehouse() == null) {
      return given;
    }
    String database = script.check(line, "folder_name", table.path().get(1), "database");
    String name = script.check(line, "folder_name", table.name(), "table name");
    String placed = table.warehouse() + "/" + database + "/" + name;
    if (given != null) {
      script.check(line, "placed", table.name(), given, placed);
    }
    return placed;
  }

  /** Those that a clause declares or an option names. */
  private List<String> columns(List<String> declared, String option) {
    List<String> named = options.names(option);
    table.requireColumns(named, options.line(option));
    if (declared.isEmpty()) {
      return named;
    } else if (!named.isEmpty() && !Set.copyOf(declared).equals(Set.copyOf(named))) {
      String found =
          "declares (%s), and has other columns in '%s'."
              .formatted(String.join(", ", declared), option);
      throw options.error(found, "remove the option.", option);
    }
    return declared;
  }

  private Map<String, String> takeHudiOptions() {
    Map<String, String> hudiOptions = new LinkedHashMap<>();
    List<String> keys = new ArrayList<>(options.starting("hoodie."));
    options.starting("").stream().filter(RENAMED::containsKey).forEach(keys::add);
    for (String option : keys) {
      String value = options.text(option);
      String fixed = HudiOptions.resolve(Map.of(option, "")).getProperty(option);
      if (fixed.isEmpty() || !fixed.equalsIgnoreCase(value)) {
        hudiOptions.put(
            RENAMED.getOrDefault(option, option),
            option.endsWith(".strategy") ? value.toUpperCase(Locale.ROOT) : value);
      }
    }
    int line = options.line(keys.toArray(String[]::new));
    ScriptError.at(line, () -> HudiOptions.check(table.name(), hudiOptions));
    return hudiOptions;
  }
}
