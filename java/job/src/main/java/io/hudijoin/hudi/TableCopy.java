package io.hudijoin.hudi;

import io.hudijoin.store.Draft;
import io.hudijoin.store.Location;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hudi.client.common.HoodieJavaEngineContext;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.table.view.HoodieTableFileSystemView;
import org.apache.hudi.metadata.FileSystemBackedTableMetadata;
import org.apache.hudi.storage.StoragePath;

/** Copies the files of a table's newest snapshot, and no others, for a reader of local files. */
public final class TableCopy {
  private static final String PROPERTIES = ".hoodie/hoodie.properties";
  private static final int TRIES = 5;

  private TableCopy() {}

  /** Fetches what the copy lacks, and drops what is over. Returns whether there is a table. */
  public static boolean update(Location table, Location copy) {
    for (int tries = 1; TableCreator.isWhole(table.path()); tries++) {
      try {
        Set<Location> wanted = new HashSet<>();
        for (String name : snapshot(table)) {
          wanted.add(copy.resolve(name));
          if (name.equals(PROPERTIES) || !copy.resolve(name).exists()) {
            fetch(table.resolve(name), copy.resolve(name));
          }
        }
        copy.files().filter(file -> !wanted.contains(file)).toList().forEach(Location::delete);
        return true;
      } catch (IOException e) {
        // The table's writer may have cleaned or archived a file meanwhile.
        if (!(e instanceof FileNotFoundException) || tries == TRIES) {
          throw new UncheckedIOException("Cannot copy " + table + ": " + e.getMessage(), e);
        }
      }
    }
    return false;
  }

  /** By their paths within the table. */
  private static Set<String> snapshot(Location table) throws IOException {
    HoodieJavaEngineContext engine = new HoodieJavaEngineContext(Connection.storage());
    HoodieTableMetaClient meta =
        HoodieTableMetaClient.builder()
            .setConf(engine.getStorageConf())
            .setBasePath(table.path())
            .build();
    Set<String> names = new HashSet<>(Set.of(PROPERTIES));
    meta.getActiveTimeline()
        .getInstantsAsStream()
        .map(meta.getInstantFileNameGenerator()::getFileName)
        .forEach(name -> names.add(within(meta, new StoragePath(meta.getTimelinePath(), name))));
    HoodieTimeline visible = meta.getActiveTimeline().filterCompletedAndCompactionInstants();
    if (visible.empty()) {
      return names;
    }
    String newest = visible.lastInstant().get().requestedTime();
    try (HoodieTableFileSystemView view =
        HoodieTableFileSystemView.fileListingBasedFileSystemView(engine, meta, visible)) {
      for (String partition :
          new FileSystemBackedTableMetadata(
                  engine, meta.getTableConfig(), meta.getStorage(), table.path())
              .getAllPartitionPaths()) {
        view.getLatestMergedFileSlicesBeforeOrOn(partition, newest)
            .flatMap(TableCopy::files)
            .forEach(file -> names.add(within(meta, file)));
      }
    }
    return names;
  }

  private static Stream<StoragePath> files(FileSlice slice) {
    return Stream.concat(
        slice.getBaseFile().toJavaOptional().stream().map(base -> base.getStoragePath()),
        slice.getLogFiles().map(log -> log.getPath()));
  }

  private static String within(HoodieTableMetaClient meta, StoragePath file) {
    return FSUtils.getRelativePartitionPath(meta.getBasePath(), file);
  }

  private static void fetch(Location from, Location to) throws IOException {
    try (InputStream in = from.open();
        Draft out = to.draft(false)) {
      in.transferTo(out);
      out.publish();
    }
  }
}
