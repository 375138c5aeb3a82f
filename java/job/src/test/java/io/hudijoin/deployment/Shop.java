package io.hudijoin.deployment;

import io.hudijoin.codec.Json;
import io.hudijoin.description.JobDescription;
import io.hudijoin.description.JobDescription.FromHudi;
import io.hudijoin.description.JobDescription.FromKafka;
import io.hudijoin.description.JobDescription.FromMySql;
import io.hudijoin.description.JobDescription.Input;
import io.hudijoin.description.JobDescription.Join;
import io.hudijoin.description.JobDescription.Select;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;

/** The definitions of MySQL tables whose key is id, and the description of a job over them. */
public final class Shop {
  private final Path folder;
  private final Map<String, String> tables = new LinkedHashMap<>();
  private final Map<String, Input> writes = new LinkedHashMap<>();
  private final Map<String, Map<String, Object>> settings = new HashMap<>();

  public Shop(Path folder) {
    this.folder = folder;
  }

  /** As in "id int, code varchar unique". */
  public Shop define(String table, String columns) {
    tables.put(table, columns);
    return this;
  }

  public Shop write(String table, Input input) {
    writes.put(table, input);
    return this;
  }

  public static Input mysql(String table) {
    return new FromMySql("mysql-1", "shop", table);
  }

  /** An item is a column, or "name=expression". */
  public static Input select(Input input, String... items) {
    return new Select(
        input,
        Stream.of(items)
            .map(item -> item.split("="))
            .map(
                parts ->
                    new Select.Item(parts.length == 1 ? null : parts[0], parts[parts.length - 1]))
            .toList());
  }

  public static Join join(Input left, Input right, String from, String to, String... take) {
    Map<String, String> taken = take.length == 0 ? null : Map.of(take[0], take[0]);
    return new Join(left, right, "left", Map.of(from, to), taken, null, 0, 0, "repair");
  }

  /** A topic of CSV whose key is id, and whose bad records go to the table "bad". */
  public static FromKafka topic(String schema, String orderBy, String only) {
    return new FromKafka(
        "kafka-1",
        "",
        "people",
        "csv",
        schema,
        List.of("id"),
        orderBy,
        null,
        "earliest",
        Map.of(),
        "bad",
        only);
  }

  /** Sets one of the components of a table's {@link JobDescription.Write}. */
  public Shop with(String table, String component, Object value) {
    settings.computeIfAbsent(table, any -> new HashMap<>()).put(component, value);
    return this;
  }

  /** Leaves the record and the tables of a run that has saved a state with nothing in it. */
  static JobDiff submit(JobDescription job, String... rebuild) throws IOException {
    return submit(job, new Reload(List.of(rebuild), List.of(), false));
  }

  static JobDiff submit(JobDescription job, Reload reload) throws IOException {
    JobDiff revision = new JobDiff(job, reload).requireAllowed();
    try (JobRecord record = JobRecord.open(job, new Launch(reload, null, null), Map.of())) {
      ByteArrayOutputStream state = new ByteArrayOutputStream();
      Checkpoints.storeCheckpointMetadata(new CheckpointMetadata(1, List.of(), List.of()), state);
      record.states().checkpoints().resolve("chk-1/_metadata").write(state.toByteArray(), false);
    }
    return revision;
  }

  Shop drop(String table) {
    writes.remove(table);
    return this;
  }

  public Input read(String table) {
    return new FromHudi(folder.resolve(table).toString());
  }

  public JobDescription describe(String job) {
    Map<String, Object> server =
        Map.of(
            "id",
            "mysql-1",
            "uuid",
            "1-2",
            "host",
            "127.0.0.1",
            "access",
            Map.of("tls", "disabled"),
            "tables",
            tables.keySet().stream().map(this::table).toList());
    Map<String, Object> description =
        Map.of(
            "version", 1,
            "name", job,
            "state", folder.resolve("state").resolve(job).toString(),
            "parallelism", 1,
            "options", Map.of(),
            "servers", List.of(server),
            "writes", writes.keySet().stream().map(this::written).toList(),
            "estimatedRows", Map.of());
    return Json.parse(Json.print(description), JobDescription.class);
  }

  private Map<String, Object> table(String name) {
    List<Map<String, Object>> columns = new ArrayList<>();
    List<List<String>> uniques = new ArrayList<>();
    for (String column : tables.get(name).split(", ")) {
      String[] words = column.split(" ");
      columns.add(
          words[1].matches("varchar|text")
              ? Map.of("name", words[0], "dataType", words[1], "collation", "utf8mb4_bin")
              : Map.of("name", words[0], "dataType", words[1]));
      if (column.endsWith(" unique")) {
        uniques.add(List.of(words[0]));
      }
    }
    return Map.of(
        "database", "shop",
        "name", name,
        "key",
            columns.stream()
                .map(each -> (String) each.get("name"))
                .filter("id"::equalsIgnoreCase)
                .toList(),
        "columns", columns,
        "uniques", uniques);
  }

  private Map<String, Object> written(String name) {
    Map<String, Object> write =
        new HashMap<>(
            Map.of(
                "name", name,
                "database", "shop",
                "path", folder.resolve(name).toString(),
                "input", Json.parse(Json.print(writes.get(name)), Map.class),
                "partitionBy", List.of(),
                "buckets", 1,
                "options", Map.of()));
    write.putAll(settings.getOrDefault(name, Map.of()));
    return write;
  }
}
