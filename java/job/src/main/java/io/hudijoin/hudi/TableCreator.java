package io.hudijoin.hudi;

import io.hudijoin.SyncedFile;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Comparator;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.hudi.common.config.RecordMergeMode;
import org.apache.hudi.common.model.HoodieTableType;
import org.apache.hudi.common.model.HoodieTimelineTimeZone;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.HoodieTableVersion;
import org.apache.hudi.keygen.constant.KeyGeneratorType;

/** Creates an empty table, in the layout of Hudi's file catalog. */
public final class TableCreator {
  private TableCreator() {}

  /** Finishes a table that a crash left half made. A whole one gets today's columns and keys. */
  public static void create(String path, TableInfo info) throws IOException {
    Path properties = properties(path);
    if (isWhole(path)) {
      TableInfo stored = TableInfo.find(path).orElseThrow();
      if (!stored.schema().storesAs(info.schema())) {
        replaceSchema(properties, AvroRows.schema(info.schema()).toString());
      }
      stored.with(info.schema()).save(path);
      return;
    }
    info.save(path);
    writeCatalogEntry(path, info);
    Files.deleteIfExists(properties);
    HoodieTableMetaClient.newTableBuilder()
        .setTableType(type(info))
        // hudi-rs refuses version 10.
        .setTableVersion(HoodieTableVersion.NINE)
        .setDatabaseName(info.database())
        .setTableName(info.name())
        .setTableCreateSchema(AvroRows.schema(info.schema()).toString())
        .setRecordKeyFields(String.join(",", info.schema().key()))
        .setKeyGeneratorType(keyGenerator(info).name())
        .setPartitionFields(String.join(",", info.layout().partitionBy()))
        .setHiveStylePartitioningEnable(true)
        .setUrlEncodePartitioning(true)
        .setRecordMergeMode(RecordMergeMode.COMMIT_TIME_ORDERING)
        // In local time, readers skip the commits of an hour that daylight saving repeats.
        .setCommitTimezone(HoodieTimelineTimeZone.UTC)
        .setPopulateMetaFields(true)
        .initTable(Connection.storage(), path);
  }

  /** Hudi's properties are written last, so a table that has them is whole. */
  public static boolean isWhole(String path) {
    return properties(path).toFile().length() > 0;
  }

  private static Path properties(String path) {
    return Path.of(path, ".hoodie", "hoodie.properties");
  }

  /**
   * Deletes a table. Its details go last, so that what a crash leaves is still known for ours.
   *
   * @param spared a file in {@link TableInfo#folder} that stays
   */
  public static void discard(String path, Path spared) throws IOException {
    // Without this file no reader takes the rest for a table with fewer rows.
    Files.deleteIfExists(properties(path));
    Path details = TableInfo.file(path);
    try (Stream<Path> all = Files.walk(Path.of(path))) {
      for (Path each : all.sorted(Comparator.reverseOrder()).toList()) {
        if (!details.startsWith(each) && !each.equals(spared)) {
          Files.deleteIfExists(each);
        }
      }
    }
    Files.deleteIfExists(details);
  }

  /**
   * Readers take the columns from here until a commit has them. Hudi's own update deletes the file
   * for a moment, which would pass for a table that is half made.
   */
  private static void replaceSchema(Path properties, String schema) throws IOException {
    Properties all = new Properties();
    all.load(new ByteArrayInputStream(Files.readAllBytes(properties)));
    all.setProperty(HoodieTableConfig.CREATE_SCHEMA.key(), schema);
    Path draft = properties.resolveSibling(".properties.draft");
    try (OutputStream out = new SyncedFile(draft.toFile(), false)) {
      all.store(out, null);
    }
    Files.move(draft, properties, StandardCopyOption.ATOMIC_MOVE);
  }

  private static HoodieTableType type(TableInfo info) {
    return info.layout().copyOnWrite()
        ? HoodieTableType.COPY_ON_WRITE
        : HoodieTableType.MERGE_ON_READ;
  }

  private static KeyGeneratorType keyGenerator(TableInfo info) {
    if (!info.layout().partitioned()) {
      return KeyGeneratorType.NON_PARTITION_AVRO;
    }
    return info.schema().key().size() == 1 && info.layout().partitionBy().size() == 1
        ? KeyGeneratorType.SIMPLE_AVRO
        : KeyGeneratorType.COMPLEX_AVRO;
  }

  private static void writeCatalogEntry(String path, TableInfo info) throws IOException {
    List<String> key = info.schema().key();
    Properties entry = new Properties();
    entry.setProperty("connector", "hudi");
    entry.setProperty("path", path);
    entry.setProperty("table.type", type(info).name());
    if (info.layout().partitioned()) {
      entry.setProperty("partition.columns", String.join(",", info.layout().partitionBy()));
    }
    entry.setProperty("pk.columns", String.join(",", key));
    entry.setProperty("pk.constraint.name", "PK_" + String.join("_", key));
    try (OutputStream out =
        Files.newOutputStream(Path.of(path, ".hoodie", ".aux", "table_option.properties"))) {
      entry.store(out, null);
    }
  }
}
