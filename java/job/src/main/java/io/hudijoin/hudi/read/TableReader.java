package io.hudijoin.hudi.read;

import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.hudi.Commit;
import io.hudijoin.hudi.Slice;
import io.hudijoin.hudi.TableClient;
import io.hudijoin.hudi.TableInfo;
import io.hudijoin.hudi.TableLayout;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.Timeline;
import io.hudijoin.hudi.rows.AvroRows;
import io.hudijoin.hudi.rows.DateMarks;
import io.hudijoin.hudi.rows.RecordKeys;
import io.hudijoin.row.Rows;
import io.hudijoin.storage.Location;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.avro.Schema;
import org.apache.avro.generic.IndexedRecord;
import org.apache.flink.shaded.guava31.com.google.common.collect.Iterators;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.CloseableIterator;
import org.apache.hudi.avro.model.HoodieActionInstant;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.schema.HoodieSchemaField;
import org.apache.hudi.common.schema.HoodieSchemaUtils;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.table.view.HoodieTableFileSystemView;
import org.apache.hudi.common.util.CleanerUtils;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.common.util.collection.MappingIterator;
import org.apache.hudi.index.bucket.BucketIdentifier;

/**
 * Reads one bucket at a time, across all partitions: its rows as of a commit, or what one commit
 * changed in it. Either gives a key at most once, and the same again if repeated. Compactions are
 * never followed: one that was planned before a delete and completed after it would bring the row
 * back. A row that is marked as deleted counts as gone. Not thread-safe.
 */
public final class TableReader {
  /** How often to list the timeline although no commit was announced. */
  private static final long RELIST_NANOS = 5_000_000_000L;

  /** On HDFS and S3 each look for an announcement is a request, which S3 bills. */
  private static final long REMOTE_PAUSE_NANOS = 500_000_000;

  public static final String REFILL_READERS =
      "write the tables that are made from it again, with `submit JOB --refill TABLE` for each.";

  private final TableClient connection;
  private final TableSpec table;

  private final TableLayout layout;
  private final AvroRows avro;
  private final RecordKeys keys;
  private final Consumer<TableInfo> watcher;
  private SliceReader slices;
  private String mark;
  private HoodieTimeline writes;
  private long listedAt;
  private Commit announced = Commit.NONE;
  private boolean replaced;
  private long askAt = System.nanoTime();
  private Loaded loaded;

  private record Loaded(Commit commit, HoodieCommitMetadata metadata) {}

  public TableReader(TableSpec spec) {
    this(spec, details -> {});
  }

  /** {@code watcher} is given the table's details, as they are no earlier than each commit. */
  public TableReader(TableSpec spec, Consumer<TableInfo> watcher) {
    this.watcher = watcher;
    connection = new TableClient(spec);
    table = spec;
    layout = spec.info().layout();

    avro = new AvroRows(spec.info().schema(), new DateMarks(spec.path()));
    keys = new RecordKeys(spec.info());
    list();
  }

  /** The commit that follows, if there is one yet. It is cheap to ask often. */
  public Optional<Commit> next(Commit after) {
    requireSameArrangement(after);
    Optional<Commit> next = listedAfter(after);
    boolean listAgain =
        next.isPresent()
            // A listing that runs beside two commits can hold the second alone.
            ? next.get().sequence() != after.sequence() + 1
            : announced().sequence() > after.sequence()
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

  /** A commit that is complete, and is the last or nearly so. It is cheap to ask often. */
  public Commit announced() {
    if (System.nanoTime() - askAt >= 0) {
      announced = Timeline.announced(table);
      boolean local = new Location(table.path()).isLocal();
      askAt = System.nanoTime() + (local ? 0 : REMOTE_PAUSE_NANOS);
    }
    return announced;
  }

  /** The upserts and deletes of a commit that {@link #next} gave. */
  public CloseableIterator<RowData> changes(int bucket, Commit commit) throws IOException {
    if (TableClient.replaces(find(commit))) {
      return folded(new FileGroupDiff(before(bucket, commit), snapshot(bucket, commit), keys));
    }
    requireReadable(commit);
    Map<String, List<HoodieWriteStat>> byPartition =
        load(find(commit)).metadata.getWriteStats().stream()
            .filter(stat -> BucketIdentifier.bucketIdFromFileId(stat.getFileId()) == bucket)
            .collect(Collectors.groupingBy(HoodieWriteStat::getPartitionPath));
    CloseableIterator<RowData> changes =
        new ConcatenatedRows<>(
            byPartition.values(),
            files ->
                layout.copyOnWrite() ? rewritten(files.get(0), commit) : logged(files, commit));
    return byPartition.size() < (layout.copyOnWrite() ? 1 : 2) ? changes : folded(changes);
  }

  /** The rows that a replace commit has taken away. */
  private CloseableIterator<RowData> before(int bucket, Commit commit) throws IOException {
    if (commit.sequence() == 1) {
      return CloseableIterator.empty();
    }
    Option<HoodieInstant> last = writes.findInstantsBefore(commit.instant()).lastInstant();
    if (last.isEmpty()) {
      throw missed("commit " + (commit.sequence() - 1) + " has been archived");
    }
    return snapshot(bucket, load(last.get()).commit);
  }

  private CloseableIterator<RowData> folded(CloseableIterator<RowData> changes) throws IOException {
    CloseableIterator<RowData> folded =
        PartitionMoves.fold(changes, table, PartitionMoves.MEMORY_BYTES);
    return CloseableIterator.adapterForIterator(new MappingIterator<>(folded, Rows::plain), folded);
  }

  private CloseableIterator<RowData> logged(List<HoodieWriteStat> files, Commit commit)
      throws IOException {
    for (HoodieWriteStat file : files) {
      if (!connection.isIntact(file)) {
        slices.find(file.getPath());
        throw slices.damaged();
      }
    }
    HoodieWriteStat first = files.get(0);
    Slice written = new Slice(first.getPartitionPath(), first.getFileId(), null, List.of());
    for (HoodieWriteStat file : files) {
      written = written.then(file.getPath());
    }
    // A write makes a base file only for a file group that has had no rows.
    return written.base() != null
        ? slices.rows(written, commit.instant(), this::change)
        : slices.logged(
            written,
            commit.instant(),
            change ->
                change.isDelete()
                    ? keys.deleteOf(change.getRecordKey())
                    : change(change.getRecord()));
  }

  private RowData change(IndexedRecord row) {
    return isMarked(row) ? keys.deleteOf(recordKey(row)) : avro.fromAvro(row);
  }

  private boolean isMarked(IndexedRecord row) {
    Schema.Field field = mark == null ? null : row.getSchema().getField(mark);
    return field != null && Boolean.TRUE.equals(row.get(field.pos()));
  }

  /** A base file names no deletes, so it is held against the one before it. */
  private CloseableIterator<RowData> rewritten(HoodieWriteStat file, Commit commit)
      throws IOException {
    CloseableIterator<RowData> before = CloseableIterator.empty();
    if (!HoodieWriteStat.NULL_COMMIT.equals(file.getPrevCommit())) {
      try (HoodieTableFileSystemView view = connection.files(commit.instant())) {
        FileSlice old =
            view.getAllFileSlices(file.getPartitionPath())
                .filter(slice -> slice.getFileId().equals(file.getFileId()))
                .filter(slice -> slice.getBaseInstantTime().equals(file.getPrevCommit()))
                .findAny()
                .orElseThrow(
                    () -> missed("the file before " + file.getPath() + " has been cleaned"));
        before =
            slices.rows(connection.slice(old, commit.instant()), commit.instant(), this::change);
      }
    }
    Slice after = new Slice(file.getPartitionPath(), file.getFileId(), file.getPath(), List.of());
    return new FileGroupDiff(before, slices.rows(after, commit.instant(), this::change), keys);
  }

  /** The rows of a bucket just after a commit. */
  public CloseableIterator<RowData> snapshot(int bucket, Commit commit) throws IOException {
    return snapshot(bucket, commit, false, avro::fromAvro);
  }

  /** From the files that other tools read now: those of a compaction since that commit too. */
  CloseableIterator<RowData> newest(int bucket, Commit last) throws IOException {
    return snapshot(bucket, last, true, avro::fromAvro);
  }

  public CloseableIterator<String> recordKeys(int bucket, Commit last) throws IOException {
    return snapshot(bucket, last, true, TableReader::recordKey);
  }

  /**
   * For each row of a snapshot: its delete, unless it was written after the given time.
   *
   * @param whole whether to give the row itself in place of its delete
   */
  public CloseableIterator<Optional<RowData>> unwrittenSince(
      String time, int bucket, Commit commit, boolean whole) throws IOException {
    Function<IndexedRecord, Optional<RowData>> delete =
        row ->
            row.get(HoodieRecord.COMMIT_TIME_METADATA_FIELD_ORD).toString().compareTo(time) > 0
                ? Optional.empty()
                : Optional.of(whole ? avro.fromAvro(row) : keys.deleteOf(recordKey(row)));
    return snapshot(bucket, commit, false, delete);
  }

  private static String recordKey(IndexedRecord row) {
    return row.get(HoodieRecord.RECORD_KEY_META_FIELD_ORD).toString();
  }

  <T> CloseableIterator<T> snapshot(
      int bucket, Commit commit, boolean newest, Function<IndexedRecord, T> convert)
      throws IOException {
    list();
    requireSameArrangement(commit);
    // Slices of log files are cut by completion time. By its requested time, a commit that
    // completed after a compaction was planned would be left out.
    HoodieInstant instant = find(commit);
    String cut = layout.copyOnWrite() ? instant.requestedTime() : connection.completion(instant);
    requireReadable(commit);
    HoodieTimeline later = writes.findInstantsAfter(commit.instant());
    // A copy-on-write table has no compaction, and a later write's file would hide the commit's.
    boolean compacted = newest && !layout.copyOnWrite();
    String time = compacted && later.filter(TableClient::replaces).empty() ? Timeline.END : cut;
    List<Slice> found = new ArrayList<>();
    try (HoodieTableFileSystemView view = connection.files(commit.instant())) {
      for (String partition : connection.partitions()) {
        view.getLatestMergedFileSlicesBeforeOrOn(partition, time)
            .filter(slice -> BucketIdentifier.bucketIdFromFileId(slice.getFileId()) == bucket)
            // A later write's first base file can have begun before this commit was complete.
            .filter(slice -> !later.containsInstant(slice.getBaseInstantTime()))
            .forEach(slice -> found.add(connection.slice(slice, commit.instant())));
      }
    }
    requireUncleaned(commit);
    Function<IndexedRecord, T> ifLive = row -> isMarked(row) ? null : convert.apply(row);
    CloseableIterator<T> rows =
        new ConcatenatedRows<>(found, slice -> slices.rows(slice, commit.instant(), ifLive));
    return CloseableIterator.adapterForIterator(Iterators.filter(rows, Objects::nonNull), rows);
  }

  /** On the other side of a replace commit, a column can have another type, or the key differ. */
  private void requireReadable(Commit commit) {
    if (!replaced) {
      return;
    }
    HoodieCommitMetadata metadata = load(find(commit)).metadata;
    String key = metadata.getMetadata(Timeline.KEY);
    boolean fits = key == null || key.equals(String.join(",", table.info().schema().key()));
    HoodieSchema stored = HoodieSchema.parse(metadata.getMetadata(HoodieCommitMetadata.SCHEMA_KEY));
    for (HoodieSchemaField field : slices.schema().getFields()) {
      HoodieSchema type = field.schema().getNonNullType();
      fits &=
          stored
              .getField(field.name())
              .map(it -> it.schema().getNonNullType().equals(type))
              .orElse(true);
    }
    if (!fits) {
      String found = "The table %s, which the job reads, has got another key or type of a column.";
      throw table.refusal(Cause.DEFINITION_CHANGED, found.formatted(table.path()), REFILL_READERS);
    }
  }

  private void requireSameArrangement(Commit commit) {
    if (commit.instant().compareTo(Objects.toString(table.info().rearranged(), "")) < 0) {
      throw rearranged();
    }
  }

  private Refusal rearranged() {
    return table.refusal(
        Cause.DEFINITION_CHANGED,
        "The table %s, which the job reads, has had its rows laid out anew."
            .formatted(table.path()),
        REFILL_READERS);
  }

  /** A cleaned slice looks like an empty bucket, so the cleaner's own record is asked. */
  private void requireUncleaned(Commit commit) throws IOException {
    for (HoodieInstant clean :
        connection.reload().getCleanerTimeline().getReverseOrderedInstants().limit(1).toList()) {
      HoodieActionInstant earliest =
          CleanerUtils.getCleanerPlan(connection.meta(), clean).getEarliestInstantToRetain();
      if (earliest != null && earliest.getTimestamp().compareTo(commit.instant()) > 0) {
        throw missed("the files of commit " + commit.sequence() + " have been cleaned");
      }
    }
  }

  private void list() {
    writes = connection.reloadWrites();
    // After the listing, which then cannot be that of a later table in the same folder.
    Optional<TableInfo> now = TableInfo.forReaderOf(table);
    if (!now.map(TableInfo::id).equals(Optional.of(table.info().id()))) {
      throw table.refusal(
          Cause.SOURCE_REPLACED,
          "The table " + table.path() + ", which the job reads, has been rebuilt or deleted.",
          REFILL_READERS);
    }
    if (!Objects.equals(now.get().rearranged(), table.info().rearranged())) {
      throw rearranged();
    }
    replaced = now.get().since() != null;
    watcher.accept(now.get());
    follow(now.get().softDelete());
    listedAt = System.nanoTime();
  }

  /** A table can get its mark while it is read. Whoever asks for that column gets all rows. */
  private void follow(String softDelete) {
    boolean hidden = softDelete != null && !table.info().schema().names().contains(softDelete);
    String next = hidden ? softDelete : null;
    if (slices == null || !Objects.equals(next, mark)) {
      mark = next;
      Schema own = AvroRows.schema(table.info().softDeleting(mark).stored().schema());
      slices =
          new SliceReader(
              connection,
              HoodieSchemaUtils.addMetadataFields(HoodieSchema.parse(own.toString())),
              file -> missed("the file " + file + " has been cleaned"));
    }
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
      loaded = new Loaded(Timeline.commit(table.info(), instant, metadata), metadata);
    }
    return loaded;
  }

  private Refusal missed(String how) {
    return table.refusal(
        Cause.HISTORY_LOST,
        "The job has fallen too far behind the table %s: %s. A table waits up to 7 days for a reader."
            .formatted(table.path(), how),
        REFILL_READERS);
  }
}
