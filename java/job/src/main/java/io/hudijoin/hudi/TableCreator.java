package io.hudijoin.hudi;

import io.hudijoin.hudi.rows.AvroRows;
import io.hudijoin.hudi.rows.DateMarks;
import io.hudijoin.hudi.rows.FloatDigits;
import io.hudijoin.hudi.rows.KeyGenerators;
import io.hudijoin.hudi.write.TableCleaner;
import io.hudijoin.storage.Draft;
import io.hudijoin.storage.Location;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.hudi.common.config.RecordMergeMode;
import org.apache.hudi.common.model.HoodieTableType;
import org.apache.hudi.common.model.HoodieTimelineTimeZone;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.HoodieTableVersion;

/** Creates an empty table, in the layout of Hudi's file catalog. */
public final class TableCreator {
  private TableCreator() {}

  /**
   * Finishes a table that a crash left half made. A whole one gets today's columns and keys, and
   * keeps its version.
   */
  public static void create(String path, TableInfo info, int version) throws IOException {
    Location properties = properties(path);
    if (isWhole(path)) {
      Replacement.settle(path);
      new TableCleaner(TableSpec.forReading(path, TableInfo.planned(path))).finishPending();
      TableInfo old = FloatDigits.settled(path, TableInfo.planned(path));
      TableInfo next = old.with(info.schema()).softDeleting(info.softDelete());
      if (!old.stored().schema().storesAs(next.stored().schema())) {
        describe(path, next);
      }
      nameKeyGenerator(path);
      next.save(path);
      return;
    }
    FloatDigits.settled(path, info).save(path);
    DateMarks.begin(path);
    writeCatalogEntry(path, info);
    properties.delete();
    HoodieTableMetaClient.newTableBuilder()
        .setTableType(type(info))
        .setTableVersion(HoodieTableVersion.fromVersionCode(version))
        .setDatabaseName(info.database())
        .setTableName(info.name())
        .setTableCreateSchema(AvroRows.schema(info.stored().schema()).toString())
        .setRecordKeyFields(String.join(",", info.schema().key()))
        .setPartitionFields(String.join(",", info.layout().partitionBy()))
        .setHiveStylePartitioningEnable(true)
        .setUrlEncodePartitioning(true)
        .setRecordMergeMode(RecordMergeMode.COMMIT_TIME_ORDERING)
        // In local time, readers skip the commits of an hour that daylight saving repeats.
        .setCommitTimezone(HoodieTimelineTimeZone.UTC)
        .setPopulateMetaFields(true)
        .initTable(TableClient.storage(), path);
    nameKeyGenerator(path);
  }

  /** Hudi's builder leaves out its class, and an earlier hudijoin named one that may misspell. */
  private static void nameKeyGenerator(String path) throws IOException {
    update(path, Map.of());
  }

  /** Hudi's properties are written last, so a table that has them is whole. */
  public static boolean isWhole(String path) {
    return properties(path).read().filter(text -> text.length > 0).isPresent();
  }

  private static Location properties(String path) {
    return new Location(path).resolve(".hoodie/hoodie.properties");
  }

  /**
   * Deletes a table. Its details go last, so that what a crash leaves is still known for ours.
   *
   * @param spared a file in {@link TableInfo#folder} that stays
   */
  public static void discard(String path, Location spared) {
    // Without this file no reader takes the rest for a table with fewer rows.
    properties(path).delete();
    Location details = TableInfo.file(path);
    deleteAround(new Location(path), details, spared);
    details.delete();
  }

  private static void deleteAround(Location folder, Location details, Location spared) {
    for (Location.Entry entry : folder.list()) {
      Location each = entry.location();
      if (details.path().startsWith(each + "/")) {
        deleteAround(each, details, spared);
      } else if (!each.equals(details) && !each.equals(spared)) {
        each.delete();
      }
    }
  }

  /**
   * Gives a whole table other columns, another key or another layout. Readers take the columns from
   * here until a commit has them.
   */
  static void describe(String path, TableInfo info) throws IOException {
    Properties all = new Properties();
    all.put(
        HoodieTableConfig.CREATE_SCHEMA.key(), AvroRows.schema(info.stored().schema()).toString());
    all.put(HoodieTableConfig.RECORDKEY_FIELDS.key(), String.join(",", info.schema().key()));
    all.put(
        HoodieTableConfig.PARTITION_FIELDS.key(), String.join(",", info.layout().partitionBy()));
    all.put(HoodieTableConfig.TYPE.key(), type(info).name());
    update(path, all);
    writeCatalogEntry(path, info);
  }

  static void allowLogFiles(String path) throws IOException {
    update(path, Map.of(HoodieTableConfig.TYPE.key(), HoodieTableType.MERGE_ON_READ.name()));
  }

  /** Hudi's own update deletes the file for a moment, which would pass for a half-made table. */
  private static void update(String path, Map<?, ?> changes) throws IOException {
    Properties old = new Properties();
    old.load(new ByteArrayInputStream(properties(path).read().orElseThrow()));
    Properties all = (Properties) old.clone();
    all.putAll(changes);
    String partitionBy = all.getProperty(HoodieTableConfig.PARTITION_FIELDS.key(), "");
    all.putAll(KeyGenerators.properties(!partitionBy.isEmpty()));
    if (!all.equals(old)) {
      store(all, properties(path));
    }
  }

  private static HoodieTableType type(TableInfo info) {
    return info.layout().copyOnWrite()
        ? HoodieTableType.COPY_ON_WRITE
        : HoodieTableType.MERGE_ON_READ;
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
    store(entry, new Location(path).resolve(".hoodie/.aux/table_option.properties"));
  }

  private static void store(Properties properties, Location file) throws IOException {
    try (Draft out = file.draft(true)) {
      properties.store(out, null);
      out.publish();
    }
  }
}
