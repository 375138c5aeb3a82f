package io.hudijoin.hudi;

import io.hudijoin.Refusal;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.avro.generic.IndexedRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.CloseableIterator;
import org.apache.hudi.avro.HoodieAvroReaderContext;
import org.apache.hudi.avro.model.HoodieActionInstant;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieBaseFile;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.HoodieLogFile;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.schema.HoodieSchemaUtils;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.read.HoodieFileGroupReader;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.table.view.HoodieTableFileSystemView;
import org.apache.hudi.common.util.CleanerUtils;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.common.util.collection.ClosableIterator;
import org.apache.hudi.common.util.collection.CloseableMappingIterator;
import org.apache.hudi.storage.StoragePath;

/**
 * Reads one bucket at a time: its rows as of a commit, or what one commit changed in it. Either
 * gives a key at most once, and the same again if repeated. Compactions are never followed: one
 * that was planned before a delete and completed after it would bring the row back. Not
 * thread-safe.
 */
public final class TableReader {
  /** How often to list the timeline although no commit was announced. */
  private static final long RELIST_NANOS = 5_000_000_000L;

  private static final String REBUILD_READERS =
      "load the tables that are made from it again, with `submit JOB --rebuild TABLE` for each.";

  private final Connection connection;
  private final HoodieTableMetaClient meta;
  private final HoodieSchema schema;
  private final AvroRows avro;
  private final RecordKeys keys;
  private HoodieTimeline writes;
  private long listedAt;
  private Loaded loaded;

  private record Loaded(Commit commit, HoodieCommitMetadata metadata) {}

  public TableReader(TableSpec spec) {
    connection = new Connection(spec);
    meta = connection.meta();
    schema =
        HoodieSchemaUtils.addMetadataFields(HoodieSchema.parse(connection.config().getSchema()));
    avro = new AvroRows(spec.info().schema());
    keys = new RecordKeys(spec.info());
    list();
  }

  /** The commit that follows, if there is one yet. It is cheap to ask often. */
  public Optional<Commit> next(Commit after) {
    Optional<Commit> next = listedAfter(after);
    boolean listAgain =
        next.isPresent()
            // A listing that runs beside two commits can hold the second alone.
            ? next.get().sequence() != after.sequence() + 1
            : Timeline.announced(connection.spec()).sequence() > after.sequence()
                || System.nanoTime() - listedAt > RELIST_NANOS;
    if (listAgain) {
      list();
      next = listedAfter(after);
    }
    if (next.isPresent() && next.get().sequence() != after.sequence() + 1) {
      throw missed(
          "commit %d has been archived, and the oldest left is %d"
              .formatted(after.sequence() + 1, next.get().sequence()));
    }
    return next;
  }

  /** The upserts and deletes of a commit that {@link #next} gave. */
  public CloseableIterator<RowData> changes(int bucket, Commit commit) throws IOException {
    List<HoodieLogFile> logs =
        load(find(commit)).metadata.getWriteStats().stream()
            .filter(stat -> stat.getFileId().equals(RecordKeys.fileId(bucket)))
            .map(
                stat ->
                    new HoodieLogFile(
                        new StoragePath(meta.getBasePath(), stat.getPath()),
                        stat.getFileSizeInBytes()))
            .toList();
    if (logs.isEmpty()) {
      return CloseableIterator.empty();
    }
    HoodieFileGroupReader<IndexedRecord> reader = open(Option.empty(), logs, commit);
    return rows(
        reader,
        reader.getLogRecordsOnly(),
        change ->
            change.isDelete()
                ? keys.deleteOf(change.getRecordKey())
                : avro.fromAvro(change.getRecord()));
  }

  /** The rows of a bucket just after a commit. */
  public CloseableIterator<RowData> snapshot(int bucket, Commit commit) throws IOException {
    return snapshot(bucket, commit, avro::fromAvro);
  }

  /** For each row of a snapshot: its delete, unless it was written after the given time. */
  public CloseableIterator<Optional<RowData>> unwrittenSince(String time, int bucket, Commit commit)
      throws IOException {
    return snapshot(
        bucket,
        commit,
        row ->
            row.get(HoodieRecord.COMMIT_TIME_METADATA_FIELD_ORD).toString().compareTo(time) > 0
                ? Optional.empty()
                : Optional.of(
                    keys.deleteOf(row.get(HoodieRecord.RECORD_KEY_META_FIELD_ORD).toString())));
  }

  private <T> CloseableIterator<T> snapshot(
      int bucket, Commit commit, Function<IndexedRecord, T> convert) throws IOException {
    list();
    // Slices are cut by completion time. By its requested time, a commit that completed after a
    // compaction was planned would be left out.
    String completed = find(commit).getCompletionTime();
    FileSlice slice;
    try (HoodieTableFileSystemView view = connection.files()) {
      slice =
          view.getLatestMergedFileSliceBeforeOrOn(
                  Connection.PARTITION, completed, RecordKeys.fileId(bucket))
              .orElse(null);
    }
    requireUncleaned(commit);
    if (slice == null) {
      return CloseableIterator.empty();
    }
    List<HoodieLogFile> logs =
        slice
            .getLogFiles()
            .filter(log -> log.getDeltaCommitTime().compareTo(commit.instant()) <= 0)
            .toList();
    HoodieFileGroupReader<IndexedRecord> reader = open(slice.getBaseFile(), logs, commit);
    return rows(reader, reader.getClosableIterator(), convert);
  }

  /** A cleaned slice looks like an empty bucket, so the cleaner's own record is asked. */
  private void requireUncleaned(Commit commit) throws IOException {
    for (HoodieInstant clean :
        connection.reload().getCleanerTimeline().getReverseOrderedInstants().limit(1).toList()) {
      HoodieActionInstant earliest =
          CleanerUtils.getCleanerPlan(meta, clean).getEarliestInstantToRetain();
      if (earliest != null && earliest.getTimestamp().compareTo(commit.instant()) > 0) {
        throw missed("the files of commit " + commit.sequence() + " have been cleaned");
      }
    }
  }

  private HoodieFileGroupReader<IndexedRecord> open(
      Option<HoodieBaseFile> base, List<HoodieLogFile> logs, Commit commit) throws IOException {
    for (HoodieLogFile log : logs) {
      if (!meta.getStorage().exists(log.getPath())) {
        throw missed("the file " + log.getFileName() + " has been cleaned");
      }
      if (meta.getStorage().getPathInfo(log.getPath()).getLength() != log.getFileSize()) {
        throw damaged();
      }
    }
    return HoodieFileGroupReader.<IndexedRecord>builder()
        .withReaderContext(
            new HoodieAvroReaderContext(
                meta.getStorageConf(), meta.getTableConfig(), Option.empty(), Option.empty()))
        .withHoodieTableMetaClient(meta)
        .withProps(connection.config().getProps())
        .withLatestCommitTime(commit.instant())
        .withDataSchema(schema)
        .withRequestedSchema(schema)
        .withPartitionPath(Connection.PARTITION)
        .withBaseFileOption(base)
        .withLogFiles(logs.stream())
        .build();
  }

  private <T, R> CloseableIterator<R> rows(
      HoodieFileGroupReader<?> reader, ClosableIterator<T> records, Function<T, R> convert)
      throws IOException {
    // Hudi passes over a damaged block without a word.
    if (reader.getReadStats().getTotalCorruptLogBlock() > 0) {
      reader.close();
      throw damaged();
    }
    return CloseableIterator.adapterForIterator(
        new CloseableMappingIterator<>(records, convert), reader);
  }

  private void list() {
    writes = Timeline.completedWrites(connection.reload());
    // After the listing, which then cannot be that of a later table in the same folder.
    TableSpec table = connection.spec();
    if (!TableInfo.find(table.path()).map(TableInfo::id).equals(Optional.of(table.info().id()))) {
      throw new Refusal(
          "The table " + table.path() + ", which the job reads, has been rebuilt or deleted.",
          REBUILD_READERS);
    }
    listedAt = System.nanoTime();
  }

  private Optional<Commit> listedAfter(Commit after) {
    return writes
        .findInstantsAfter(after.instant(), 1)
        .firstInstant()
        .toJavaOptional()
        .map(instant -> load(instant).commit);
  }

  private HoodieInstant find(Commit commit) {
    return writes
        .getInstantsAsStream()
        .filter(instant -> instant.requestedTime().equals(commit.instant()))
        .findAny()
        .orElseThrow(() -> missed("commit " + commit.sequence() + " has been archived"));
  }

  /** Buckets move in step, so one commit is worth keeping. */
  private Loaded load(HoodieInstant instant) {
    if (loaded == null || !loaded.commit.instant().equals(instant.requestedTime())) {
      HoodieCommitMetadata metadata = Timeline.metadata(writes, instant);
      loaded = new Loaded(Timeline.commit(instant, metadata), metadata);
    }
    return loaded;
  }

  private Refusal damaged() {
    return new Refusal(
        "A log file of the table " + connection.spec().path() + " is damaged.",
        "in the job that writes it, " + Refusal.rebuild(List.of(connection.spec().info().name())));
  }

  private Refusal missed(String how) {
    return new Refusal(
        "The job has fallen too far behind the table %s: %s. A table waits up to 7 days for a reader."
            .formatted(connection.spec().path(), how),
        REBUILD_READERS);
  }
}
