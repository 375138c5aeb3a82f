package io.hudijoin.hudi.write;

import io.hudijoin.hudi.TableClient;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.hudi.client.WriteStatus;
import org.apache.hudi.client.common.JavaTaskContextSupplier;
import org.apache.hudi.common.model.HoodieBaseFile;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.table.view.HoodieTableFileSystemView;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.io.FileGroupReaderBasedMergeHandle;
import org.apache.hudi.io.HoodieCreateHandle;
import org.apache.hudi.io.MergeContext;
import org.apache.hudi.table.HoodieJavaTable;

/**
 * Copy-on-write: each write merges into the group's newest base file, committed or not. So the
 * table must hold all that the restored checkpoint covers before the first write.
 */
final class BaseFiles implements GroupFiles {
  private final TableClient connection;
  private final HoodieJavaTable<Object> table;
  private final Map<FileGroup, String> newest = new HashMap<>();
  private HoodieTableFileSystemView committed;
  private long round;

  BaseFiles(TableClient connection) {
    this.connection = connection;
    table = connection.table();
    // Several attempts write under the instant of a replacement.
    round = connection.spec().info().since() == null ? 0 : System.currentTimeMillis();
  }

  @Override
  public void continueFrom(FileGroup group, String file) {
    newest.put(group, file);
  }

  @Override
  public List<WriteStatus> write(
      String instant, FileGroup group, Stream<HoodieRecord<Object>> changes) {
    Optional<HoodieBaseFile> old = newest(group);
    List<WriteStatus> written =
        old.isPresent()
            ? merge(instant, group, changes, old.get())
            : create(instant, group, changes);
    written.forEach(status -> newest.put(group, status.getStat().getPath()));
    return written;
  }

  @Override
  public void rest() {
    round++;
    if (committed != null) {
      committed.close();
      committed = null;
    }
  }

  private Optional<HoodieBaseFile> newest(FileGroup group) {
    if (newest.containsKey(group)) {
      return Optional.of(new HoodieBaseFile(connection.file(newest.get(group)).toString()));
    }
    if (committed == null) {
      connection.reload();
      committed = connection.files();
    }
    return committed.getLatestBaseFile(group.partition(), group.fileId()).toJavaOptional();
  }

  private List<WriteStatus> merge(
      String instant, FileGroup group, Stream<HoodieRecord<Object>> changes, HoodieBaseFile old) {
    FileGroupReaderBasedMergeHandle<Object, ?, ?, ?> handle =
        new FileGroupReaderBasedMergeHandle<>(
            connection.config(),
            instant,
            table,
            MergeContext.create(changes.iterator()),
            group.partition(),
            group.fileId(),
            token(),
            old,
            Option.empty());
    handle.doMerge();
    return handle.close();
  }

  private List<WriteStatus> create(
      String instant, FileGroup group, Stream<HoodieRecord<Object>> changes) {
    Iterator<HoodieRecord<Object>> rows =
        changes.filter(change -> change.getData() != null).iterator();
    if (!rows.hasNext()) {
      return List.of();
    }
    HoodieCreateHandle<Object, ?, ?, ?> handle =
        new HoodieCreateHandle<>(
            connection.config(), instant, table, group.partition(), group.fileId(), token());
    rows.forEachRemaining(
        row -> handle.write(row, handle.getWriterSchema(), connection.config().getProps()));
    return handle.close();
  }

  /** Goes into a file's name, and so tells apart a group's files of one instant. */
  private JavaTaskContextSupplier token() {
    long attempt = round;
    return new JavaTaskContextSupplier() {
      @Override
      public Supplier<Long> getAttemptIdSupplier() {
        return () -> attempt;
      }
    };
  }
}
