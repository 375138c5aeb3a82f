package io.hudijoin.sql.table;

import io.hudijoin.description.catalog.Address;
import io.hudijoin.description.catalog.Registration;
import io.hudijoin.description.catalog.Registration.Views;
import io.hudijoin.sql.script.Options;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** The hive_sync options of a Hudi table. Those that it does not take are left to be refused. */
final class HiveSync {
  private static final String[] ENABLED = {"hive_sync.enabled", "hive_sync.enable"};
  private static final String URIS = "hive_sync.metastore.uris";
  private static final String PARTITION_FIELDS = "hive_sync.partition_fields";

  /** Each takes the same values from our folders. */
  private static final List<String> EXTRACTORS =
      Stream.of(
              "MultiPartKeysValueExtractor",
              "HiveStylePartitionValueExtractor",
              "NonPartitionedExtractor")
          .map("org.apache.hudi.hive."::concat)
          .toList();

  private static final List<String> FOR_JDBC =
      List.of(
          "hive_sync.jdbc_url", "hive_sync.password", "hive_sync.use_jdbc", "hive_sync.username");

  private HiveSync() {}

  /** Null unless they are enabled. */
  static Registration of(Table table, Options options, List<String> partitionBy) {
    for (String key : options.starting("hoodie.datasource.hive_sync.")) {
      throw options.error(
          "has '" + key + "', which is a name that Spark gives an option.",
          "use those of Flink's connector, such as 'hive_sync.enabled'.",
          key);
    }
    if (options.choice(List.of("false", "true"), "", ENABLED).equals("false")) {
      options.ignore(List.of("hive_sync.*"), "'hive_sync.enabled' is not 'true'.");
      return null;
    }
    Address address = address(table, options);
    options.ignore(FOR_JDBC, "it is registered without HiveServer2.");
    options.ignore(
        List.of("hive_sync.ignore_exceptions"),
        "a catalog never fails the job, and `status` says when it is behind.");
    options.only("PARQUET", "", "hive_sync.file_format");
    String folders = "Partitions are in folders such as day=2024-05-01.";
    options.only("false", folders, "hive_sync.assume_date_partitioning");
    options.choice(EXTRACTORS, folders, "hive_sync.partition_extractor_class");
    List<String> fields = options.names(PARTITION_FIELDS);
    if (!fields.isEmpty() && !fields.equals(partitionBy)) {
      throw options.error(
          "has other columns in '" + PARTITION_FIELDS + "' than it is partitioned by.",
          "remove the option.",
          PARTITION_FIELDS);
    }
    Views views =
        Views.valueOf(options.choice(List.of("ALL", "RO", "RT"), "", "hive_sync.table.strategy"));
    boolean plain = options.flag("hive_sync.skip_ro_suffix", false);
    return new Registration(
        address,
        Objects.requireNonNullElse(options.filled("hive_sync.db"), table.path().get(1)),
        Objects.requireNonNullElse(options.filled("hive_sync.table"), table.name()),
        plain && views == Views.ALL ? Views.NO_RO_SUFFIX : views,
        !options.flag("hive_sync.support_timestamp", true),
        !options.flag("hive_sync.auto_create_db", true),
        properties(options, "hive_sync.table_properties"),
        properties(options, "hive_sync.serde_properties"));
  }

  private static Address address(Table table, Options options) {
    String why = "Tables are registered with the metastore itself, at '" + URIS + "'.";
    boolean glue = options.choice(List.of("hms", "glue"), why, "hive_sync.mode").equals("glue");
    if (glue) {
      options.ignore(List.of(URIS, "hive_sync.conf.dir"), "it is registered in Glue.");
      return new Address.Glue(null, null, null);
    } else if (options.filled(URIS) == null) {
      throw options.error(
          "is to be registered in a metastore, and lacks the option '" + URIS + "'.",
          "add it, as in 'thrift://host:9083', since no hive-site.xml is read. For AWS Glue, give"
              + " 'hive_sync.mode' = 'glue'.",
          ENABLED);
    }
    options.ignore(List.of("hive_sync.conf.dir"), "no hive-site.xml is read.");
    String uris = options.text(URIS).replaceAll("\\s", "");
    return new Address.Hive(table.script().check(options.line(URIS), "metastore", uris));
  }

  /** One key=value to a line. */
  private static Map<String, String> properties(Options options, String key) {
    Map<String, String> properties = new LinkedHashMap<>();
    for (String line : Objects.toString(options.text(key), "").lines().toList()) {
      String[] pair = line.split("=", 2);
      if (pair.length == 2 && !pair[0].isBlank()) {
        properties.put(pair[0].strip(), pair[1].strip());
      } else if (!line.isBlank()) {
        throw options.error(
            "has a line in '" + key + "' that is not key=value.", "give one pair to a line.", key);
      }
    }
    return properties;
  }
}
