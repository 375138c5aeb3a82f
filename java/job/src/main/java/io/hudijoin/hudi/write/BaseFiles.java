package io.hudijoin.hudi.write;

import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.hudi.HudiOptions;
import io.hudijoin.hudi.Slice;
import io.hudijoin.hudi.TableClient;
import io.hudijoin.hudi.TableInfo;
import io.hudijoin.hudi.read.SliceMerge;
import io.hudijoin.hudi.read.SliceReader;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.hudi.client.WriteStatus;
import org.apache.hudi.client.common.JavaTaskContextSupplier;
import org.apache.hudi.common.config.TypedProperties;
import org.apache.hudi.common.model.HoodieAvroIndexedRecord;
import org.apache.hudi.common.model.HoodieBaseFile;
import org.apache.hudi.common.model.HoodieKey;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.io.FileGroupReaderBasedMergeHandle;
import org.apache.hudi.io.HoodieCreateHandle;
import org.apache.hudi.io.MergeContext;
import org.apache.hudi.table.HoodieJavaTable;

/** The three ways to make a Parquet file. */
final class BaseFiles {
  private final TableClient connection;
  private final HoodieJavaTable<Object> table;
  private long round;

  BaseFiles(TableClient connection, HoodieJavaTable<Object> table) {
    this.connection = connection;
    this.table = table;
    // Several attempts write under the instant of a replacement.
    round = connection.spec().info().since() == null ? 0 : System.currentTimeMillis();
  }

  /** Until this is called, no file group may get a second base file. */
  void rest() {
    round++;
  }

  /** A group's first file. Deletes alone make none. */
  List<WriteStatus> create(String instant, FileGroup group, Stream<HoodieRecord<Object>> changes) {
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

  /** The old base file with some changes. */
  List<WriteStatus> merge(String instant, Slice old, Stream<HoodieRecord<Object>> changes) {
    FileGroupReaderBasedMergeHandle<Object, ?, ?, ?> handle =
        new FileGroupReaderBasedMergeHandle<>(
            connection.config(),
            instant,
            table,
            MergeContext.create(changes.iterator()),
            old.partition(),
            old.fileId(),
            token(),
            new HoodieBaseFile(connection.file(old.base()).toString()),
            Option.empty());
    handle.doMerge();
    return handle.close();
  }

  /** The old base file with its log files. Each row keeps the time of its write. */
  List<WriteStatus> compact(String instant, Slice old) {
    HoodieCreateHandle<Object, ?, ?, ?> handle =
        new HoodieCreateHandle<>(
            connection.config(), instant, table, old.partition(), old.fileId(), token(), true);
    HoodieSchema schema = handle.getWriterSchemaWithMetaFields();
    SliceReader reader = new SliceReader(connection, schema, this::lost);
    TypedProperties props = connection.config().getProps();
    SliceMerge.forEach(
        reader,
        old,
        props.getLong(HudiOptions.COMPACTION_BYTES),
        row -> {
          HoodieKey key = new HoodieKey(SliceMerge.key(row), old.partition());
          handle.write(new HoodieAvroIndexedRecord(key, row), schema, props);
        });
    List<WriteStatus> written = handle.close();
    if (old.base() != null) {
      String before = new HoodieBaseFile(connection.file(old.base()).toString()).getCommitTime();
      written.forEach(status -> status.getStat().setPrevCommit(before));
    }
    return written;
  }

  private Refusal lost(String file) {
    TableInfo info = connection.spec().info();
    return info.refusal(
        Cause.STORAGE,
        "Table %s has lost the file %s.".formatted(info.name(), file),
        Refusal.rebuild(List.of(info.name())));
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
