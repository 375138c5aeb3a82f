package io.hudijoin.sql.table;

import static java.util.stream.Collectors.joining;
import static org.apache.flink.table.utils.EncodingUtils.escapeIdentifier;

import io.hudijoin.description.Declaration;
import io.hudijoin.description.JobDescription.FromKafka;
import io.hudijoin.sql.script.Login;
import io.hudijoin.sql.script.Option;
import io.hudijoin.sql.script.Options;
import io.hudijoin.sql.script.ScriptError;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The connectors kafka and upsert-kafka. */
public final class KafkaConnector {
  private static final String MODE = "scan.startup.mode";
  private static final String TIME = "scan.startup.timestamp-millis";
  private static final String INCLUDE = "value.fields-include";
  private static final Instant LATEST = Instant.parse("9999-12-31T23:59:59.999Z");

  /** The values with which an option asks for what hudijoin does anyway. */
  private static final Map<String, String> USUAL =
      Map.of(
          "csv.allow-comments", "false",
          "value.csv.allow-comments", "false",
          "properties.allow.auto.create.topics", "false",
          "properties.enable.auto.commit", "false");

  private static final List<String> TUNING =
      List.of(
          "scan.parallelism",
          "scan.topic-partition-discovery.interval",
          "scan.watermark.*",
          "sink.*");

  private static final Map<String, String> REFUSED =
      Map.of(
          "key.*", "does not go with the 'key.format' that the table has, or lacks.",
          "scan.bounded.*", "ends the topic. `submit --until-caught-up` runs a job to an end.");

  private final Table table;
  private final Options options;
  private final boolean upserts;

  /** The options of the value's format and the key's. */
  private final Map<String, String> ofFormat = new LinkedHashMap<>();

  public KafkaConnector(Table table) {
    this.table = table;
    options = table.options();
    upserts = table.connector().equals("upsert-kafka");
  }

  /** Whether Flink takes each of the table's records for one more row, and never for an update. */
  public static boolean onlyAppends(Table table) {
    return table.connector().equals("kafka")
        && table.key().isEmpty()
        && !new KafkaConnector(table).format().endsWith("-json");
  }

  /** Adds the table's declaration to {@code sources}. The other arguments are as in the result. */
  public FromKafka read(
      List<String> key, String orderBy, String only, List<Declaration.Table> sources) {
    options.text("connector");
    if (upserts && table.key().isEmpty()) {
      throw options.error(
          "has the connector upsert-kafka, and no key.",
          "add PRIMARY KEY (...) NOT ENFORCED, with the columns of the record's key.");
    }
    String format = format();
    if (!options.starting("topic-pattern").isEmpty() || options.required("topic").contains(";")) {
      throw options.error("names many topics.", "name one, in 'topic'.", "topic-pattern", "topic");
    }
    String servers = options.required("properties.bootstrap.servers");
    String group = options.text("properties.group.id");
    String start = start();
    options.choice(
        List.of("none", start.equals("latest") ? "latest" : "earliest"),
        "No record is jumped over.",
        "properties.auto.offset.reset");
    options.only(
        "unbounded", "`submit --until-caught-up` runs a job to an end.", "scan.bounded.mode");
    if (options.filled("hudijoin.order-by") != null) {
      orderBy = options.text("hudijoin.order-by");
      table.requireColumns(List.of(orderBy), options.line("hudijoin.order-by"));
    }
    String rejects = options.text("hudijoin.rejects");
    options.allowOnly(USUAL, "");
    takeFormatOptions("", format + ".", "value." + format + ".");
    takeKeyOptions();
    String login = table.script().add(login());
    options.ignore(TUNING, "hudijoin tunes its own source, and no row depends on that.");
    options.refuseRest(REFUSED, TUNING);
    String topic = options.required("topic").strip();
    String schema =
        table.stored().stream()
            .map(it -> escapeIdentifier(it.name()) + " " + it.type())
            .collect(joining(", "));
    sources.add(table.declaration(key));
    return new FromKafka(
        login, servers, topic, format, schema, key, orderBy, group, start, ofFormat, rejects, only);
  }

  private String format() {
    options.required("format", "value.format");
    List<String> formats = List.of("csv", "json", "debezium-json", "canal-json");
    return options.choice(upserts ? formats.subList(0, 2) : formats, "", "format", "value.format");
  }

  private String start() {
    if (upserts) {
      options.only("earliest-offset", "upsert-kafka reads a topic from its beginning.", MODE);
      return "earliest";
    }
    List<String> modes = List.of("group-offsets", "earliest-offset", "latest-offset", "timestamp");
    String mode = options.choice(modes, "", MODE);
    if (mode.equals("timestamp")) {
      options.required(TIME);
      if (options.number(TIME) > LATEST.toEpochMilli()) {
        String found = "The option '" + TIME + "' is after the year 9999.";
        throw new ScriptError(options.line(TIME), found, "give milliseconds since 1970.");
      }
      return options.number(TIME).toString();
    } else if (mode.equals("group-offsets") && options.filled("properties.group.id") == null) {
      throw options.error(
          "starts at the offsets of its group, and names no group.",
          "add 'properties.group.id', or 'scan.startup.mode' = 'earliest-offset'.",
          MODE);
    }
    return mode.substring(0, mode.indexOf('-'));
  }

  /** Takes those with some prefixes, and gives them another. */
  private void takeFormatOptions(String newPrefix, String... prefixes) {
    options.only(
        "false",
        "No record is dropped unseen: 'hudijoin.rejects' names a table for the bad ones.",
        Stream.of(prefixes).map(prefix -> prefix + "ignore-parse-errors").toArray(String[]::new));
    for (String prefix : prefixes) {
      for (String key : options.starting(prefix)) {
        ofFormat.put(newPrefix + key.substring(prefix.length()), options.text(key));
      }
    }
  }

  /** What the record's key holds, under the names that a script gives it. */
  private void takeKeyOptions() {
    if (!upserts && options.text("key.format") == null) {
      options.only("ALL", "The table has no 'key.format'.", INCLUDE);
      return;
    }
    options.required("key.format");
    String format = options.choice(List.of("csv", "json", "raw"), "", "key.format");
    takeFormatOptions("key." + format + ".", "key." + format + ".");
    ofFormat.put("key.format", format);
    if (!upserts) {
      List<String> fields =
          Stream.of(options.required("key.fields").split(";", -1)).map(String::strip).toList();
      table.requireColumns(fields, options.line("key.fields"));
      ofFormat.put("key.fields", String.join(";", fields));
    }
    boolean apart = options.choice(List.of("ALL", "EXCEPT_KEY"), "", INCLUDE).equals("EXCEPT_KEY");
    if (apart) {
      ofFormat.put(INCLUDE, "EXCEPT_KEY");
    }
    if (options.filled("key.fields-prefix") != null) {
      if (!apart) {
        throw options.error(
            "has a 'key.fields-prefix', and its key columns are in the value too.",
            "add 'value.fields-include' = 'EXCEPT_KEY'.",
            "key.fields-prefix");
      }
      ofFormat.put("key.fields-prefix", options.text("key.fields-prefix"));
    }
  }

  private Login login() {
    Login login = new Login(table.line());
    for (String key : options.starting("properties.")) {
      String name = key.substring("properties.".length());
      if (Option.isSecret(key)) {
        login.secrets().put(name, options.secret(key));
      } else {
        login.properties().put(name, options.text(key));
      }
    }
    return login;
  }
}
