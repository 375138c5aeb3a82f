package io.hudijoin.sql.script;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.sql.parser.ddl.SqlReset;
import org.apache.flink.sql.parser.ddl.SqlSet;

/** SET and RESET. */
public final class Settings {
  private static final String TTL = "table.exec.state.ttl";
  private static final String ZONE = "table.local-time-zone";
  private static final String COLLATE = "hudijoin.collate";
  private static final String ON_STALE = "hudijoin.on-stale";
  private static final List<String> PER_INSERT = List.of(TTL, ZONE, COLLATE, ON_STALE);

  private static final List<String> IGNORED =
      List.of(
          "sql-client.*",
          "table.dml-sync",
          "table.dynamic-table-options.enabled",
          "table.exec.mini-batch.*",
          "table.exec.sink.keyed-shuffle",
          "table.exec.sink.upsert-materialize",
          "table.exec.source.*",
          "table.optimizer.*",
          "execution.checkpointing.dir",
          "execution.checkpointing.externalized-checkpoint-retention",
          "execution.checkpointing.max-concurrent-checkpoints",
          "execution.checkpointing.mode",
          "execution.checkpointing.savepoint-dir",
          "execution.checkpointing.storage",
          "execution.checkpointing.unaligned*",
          "execution.target",
          "pipeline.classpaths",
          "pipeline.jars",
          "pipeline.max-parallelism",
          "pipeline.object-reuse",
          "state.backend",
          "state.backend.incremental",
          "state.backend.type",
          "state.checkpoint*",
          "state.savepoints.dir",
          "taskmanager.numberOfTaskSlots",
          "yarn.*");

  /** Those that hold for the INSERTs that follow them. The zone and the collation may be null. */
  public record ForInsert(long ttlMillis, String zone, String collate, String onStale) {
    public boolean hasOtherZone() {
      return zone != null && !Literals.isUtc(zone);
    }
  }

  private final Script script;
  private final Map<String, Option> given = new LinkedHashMap<>();

  public Settings(Script script) {
    this.script = script;
  }

  public void set(SqlSet statement) {
    String key = statement.getKeyString().strip().replaceFirst("^restart-strategy$", "$0.type");
    int line = Nodes.line(statement);
    if (Option.isSecret(key)) {
      throw new ScriptError(
          line,
          "SET '" + key + "' would be stored in the job's record, which holds no secret.",
          "remove it. A connector's password goes in its WITH clause.");
    }
    Option option = new Option(key, statement.getValueString(), line);
    Options alone = new Options(script, "The script", line, List.of(option));
    // These have one value with which the rows are those of Flink.
    switch (key) {
      case "execution.runtime-mode" ->
          alone.only("streaming", "`submit --until-caught-up` runs a job to an end.", key);
      case "table.sql-dialect" -> alone.only("default", "", key);
      case "table.exec.legacy-cast-behaviour" -> alone.only("disabled", "", key);
      case "table.exec.sink.not-null-enforcer" -> alone.only("error", "No row is dropped.", key);
      case "table.exec.sink.type-length-enforcer" ->
          alone.only("ignore", "Text is never cut or padded.", key);
      default -> keep(option);
    }
  }

  private void keep(Option option) {
    String key = option.key();
    if (IGNORED.stream().anyMatch(pattern -> Option.matches(key, pattern))) {
      script.notice(option.line(), "SET '" + key + "' is ignored: it changes no row here.");
      return;
    }
    Option earlier = given.put(key, option);
    if (earlier != null && !PER_INSERT.contains(key) && !earlier.value().equals(option.value())) {
      String text = "SET '%s' gives way to line %d, since the script is one job.";
      script.notice(earlier.line(), text.formatted(key, option.line()));
    }
  }

  public void reset(SqlReset statement) {
    boolean all = statement.getKey() == null;
    given.keySet().removeIf(key -> all || key.equals(statement.getKeyString()));
  }

  public ForInsert forInsert() {
    Options options = new Options(script, "The script", 1, given.values());
    String ttl = options.filled(TTL);
    return new ForInsert(
        ttl == null ? 0 : Literals.millis(ttl, TTL, options.line(TTL)),
        options.text(ZONE),
        options.text(COLLATE),
        options.choice(List.of("repair", "report"), "", ON_STALE));
  }

  /**
   * Those of the whole job, as arguments of Python's {@code Job}.
   *
   * @param check refuses the Flink options that a job cannot take
   */
  public Map<String, Object> forJob(Consumer<Map<String, String>> check) {
    Options options = new Options(script, "The script", 1, given.values());
    Map<String, String> flink = new LinkedHashMap<>();
    Map<String, Object> job = new HashMap<>(Map.of("options", flink));
    for (String key : given.keySet().stream().filter(it -> !PER_INSERT.contains(it)).toList()) {
      String value = options.text(key);
      int line = options.line(key);
      switch (key) {
        case "pipeline.name" ->
            job.put("name", script.check(line, "folder_name", value, "job name"));
        case "hudijoin.refill" ->
            job.put("refill", options.choice(List.of("auto", "manual"), "", key));
        case "hudijoin.refill.rate" ->
            job.put("refill_rate", script.check(line, "refill_rate", options.number(key)));
        case "hudijoin.state" -> job.put("state", script.check(line, "folder", value, "state"));
        case "execution.checkpointing.interval" -> {
          String interval = Literals.millis(value, key, line) + "ms";
          job.put("commit_every", script.check(line, "commit_every", interval));
        }
        case "parallelism.default", "table.exec.resource.default-parallelism" ->
            job.put("parallelism", script.check(line, "parallelism", options.number(key)));
        default -> {
          ScriptError.at(line, () -> check.accept(Map.of(key, value)));
          flink.put(key, value);
        }
      }
    }
    return job;
  }
}
