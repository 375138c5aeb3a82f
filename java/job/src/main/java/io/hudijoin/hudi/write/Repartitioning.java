package io.hudijoin.hudi.write;

import io.hudijoin.hudi.TableClient;
import io.hudijoin.hudi.TableInfo;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.storage.Location;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hudi.common.model.HoodiePartitionMetadata;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.storage.StoragePath;
import org.apache.hudi.storage.hadoop.HoodieHadoopStorage;

/**
 * A replacement that moves a table's rows from its root into partition folders, or back.
 *
 * <p>Readers list either the root or the folders, as hoodie.properties says. So the commit adds the
 * new file groups on the side that nobody lists, and leaves the old ones. The new properties then
 * swap the two in one step. The old files are deleted once the table has kept them long enough.
 */
public final class Repartitioning {
  private static final String METADATA = HoodiePartitionMetadata.HOODIE_PARTITION_METAFILE_PREFIX;
  private static final Pattern DATA_FILE = Pattern.compile("\\.?\\d{8}-.*");
  private static final int BUCKET_DIGITS = 8;

  private Repartitioning() {}

  /** Spark takes a root that has a partition's metadata for one of the table's partitions. */
  static void withholdRootMetadata(TableClient table) {
    HoodieTableMetaClient meta = table.meta();
    if (isUnderWay(table) && !table.spec().info().layout().partitioned()) {
      meta.setStorage(
          new HoodieHadoopStorage((FileSystem) meta.getStorage().getFileSystem()) {
            @Override
            public boolean exists(StoragePath path) throws IOException {
              return path.getName().equals(METADATA) || super.exists(path);
            }
          });
    }
  }

  /** Before the commit: deletes what earlier layouts have left on the new side. */
  public static void prepare(TableClient table) {
    if (!isUnderWay(table)) {
      return;
    }
    TableInfo info = table.spec().info();
    Location root = new Location(table.spec().path());
    if (info.layout().partitioned()) {
      root.resolve(METADATA).delete();
    }
    for (Location.Entry entry : root.list()) {
      if (info.layout().partitioned() ? isPartition(entry) : isData(entry)) {
        prune(entry, info.layout().partitionBy(), info.fileId(0).substring(BUCKET_DIGITS));
      }
    }
  }

  /** After the new properties. */
  public static void finish(TableSpec spec) {
    if (!spec.info().layout().partitioned()) {
      HoodieTableMetaClient meta = TableClient.meta(spec.path());
      StoragePath root = meta.getBasePath();
      new HoodiePartitionMetadata(
              meta.getStorage(), spec.info().since(), root, root, Option.empty())
          .trySave();
    }
  }

  /** Deletes the side that the table has left, which Hudi's cleaner takes for current. */
  static void clean(TableSpec spec) {
    for (Location.Entry entry : new Location(spec.path()).list()) {
      if (spec.info().layout().partitioned() ? isData(entry) : isPartition(entry)) {
        entry.location().delete();
      }
    }
  }

  /** {@code columns} are the partition columns from the entry's level down. */
  private static void prune(Location.Entry entry, List<String> columns, String newGroups) {
    String name = entry.location().name();
    if (columns.isEmpty()) {
      if (entry.isFolder() || isData(entry) && !name.contains(newGroups)) {
        entry.location().delete();
      }
    } else if (entry.isFolder() && name.startsWith(columns.get(0) + "=")) {
      List<String> below = columns.subList(1, columns.size());
      entry.location().list().forEach(each -> prune(each, below, newGroups));
    } else {
      entry.location().delete();
    }
  }

  private static boolean isUnderWay(TableClient table) {
    return table.meta().getTableConfig().isTablePartitioned()
        != table.spec().info().layout().partitioned();
  }

  private static boolean isPartition(Location.Entry entry) {
    return entry.isFolder() && entry.location().name().contains("=");
  }

  private static boolean isData(Location.Entry entry) {
    return !entry.isFolder() && DATA_FILE.matcher(entry.location().name()).matches();
  }
}
