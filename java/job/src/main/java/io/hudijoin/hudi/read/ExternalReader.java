package io.hudijoin.hudi.read;

import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.hudi.Slice;
import io.hudijoin.hudi.TableClient;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.Timeline;
import io.hudijoin.hudi.rows.AvroRows;
import io.hudijoin.hudi.rows.RecordKeys;
import io.hudijoin.row.Column;
import io.hudijoin.row.Schema;
import java.io.IOException;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.avro.generic.IndexedRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.CloseableIterator;
import org.apache.hudi.common.model.HoodieOperation;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.table.view.HoodieTableFileSystemView;
import org.apache.hudi.common.util.collection.FilterIterator;
import org.apache.hudi.common.util.collection.MappingIterator;

/**
 * Follows a table of another tool by comparing two views of it, file group by file group. Hudi
 * merges each side, so ordering fields, overwrites, dropped partitions and clustering need no rules
 * here. It writes nothing to the table. Not thread-safe.
 */
public final class ExternalReader {
  private final TableClient connection;
  private final HoodieTableMetaClient meta;
  private final TableSpec table;

  public ExternalReader(TableSpec table) {
    this.table = table;
    connection = new TableClient(table);
    meta = connection.meta();
  }

  /** That of a view taken now. It lists the timeline alone. */
  public long position() {
    return ExternalTable.reload(meta)
        .filterCompletedInstants()
        .getInstantsAsStream()
        .mapToLong(instant -> Long.parseLong(instant.getCompletionTime()))
        .max()
        .orElse(0);
  }

  /** A later view, if the table has moved on and that view will stay as it is. */
  public Optional<FileSnapshot> after(FileSnapshot read) {
    long position = position();
    requireKept(read);
    return position == read.position() || isUnsettled()
        ? Optional.empty()
        : Optional.of(view(position));
  }

  /**
   * One change for each key whose row differs: a DELETE, an UPDATE_AFTER, or the INSERT of a key
   * that is new. It gives the same again if repeated.
   */
  public CloseableIterator<RowData> changes(FileSnapshot from, FileSnapshot to) throws IOException {
    ExternalTable.reload(meta);
    requireKept(from);
    requireKept(to);
    AvroRows avro = new AvroRows(table.info().schema());
    if (from.slices().isEmpty()) {
      return rows(to, avro);
    }
    SliceReader reader = new SliceReader(connection, schema(), this::cleaned);
    Map<String, Slice> before = byGroup(from);
    Map<String, Slice> after = byGroup(to);
    Predicate<Slice> appended = appendedTo(from);
    Set<String> changed = new LinkedHashSet<>(before.keySet());
    changed.addAll(after.keySet());
    changed.removeIf(
        group ->
            Objects.equals(before.get(group), after.get(group))
                && !appended.test(after.get(group)));
    RecordKeys keys = new RecordKeys(table.info());
    return PartitionMoves.fold(
        new ConcatenatedRows<>(
            changed,
            group ->
                new FileGroupDiff(
                    rows(reader, avro, before.get(group), from),
                    rows(reader, avro, after.get(group), to),
                    keys)),
        table,
        PartitionMoves.MEMORY_BYTES);
  }

  /** Of the timeline that gave the position. */
  FileSnapshot view(long position) {
    String asOf = lastWrite();
    List<Slice> slices =
        connection.latestSlices().stream()
            .map(slice -> connection.slice(slice, Timeline.END))
            .toList();
    return new FileSnapshot(position, asOf, slices);
  }

  /** Just after a write that may not be the last. It has no position. */
  FileSnapshot view(HoodieInstant write) {
    ExternalTable.reload(meta);
    String asOf = write.requestedTime();
    // From version 8 on, slices of log files are cut by completion time.
    boolean byRequest = table.info().layout().copyOnWrite() || connection.sharesLogFiles();
    String cut = byRequest ? asOf : write.getCompletionTime();
    try (HoodieTableFileSystemView files = connection.files()) {
      List<Slice> slices =
          connection.partitions().stream()
              .flatMap(partition -> files.getLatestMergedFileSlicesBeforeOrOn(partition, cut))
              .map(slice -> connection.slice(slice, asOf))
              .toList();
      return new FileSnapshot(0, asOf, slices);
    }
  }

  /** {@code avro} may add columns after those of the table. */
  CloseableIterator<RowData> rows(FileSnapshot view, AvroRows avro) {
    SliceReader reader = new SliceReader(connection, schema(), this::cleaned);
    return new ConcatenatedRows<>(view.slices(), slice -> rows(reader, avro, slice, view));
  }

  /** In shared log files, a write that completes after a later one would change an old view. */
  private boolean isUnsettled() {
    HoodieTimeline all = meta.getActiveTimeline();
    HoodieTimeline open = all.getDeltaCommitTimeline().filterInflightsAndRequested();
    return !all.getRestoreTimeline().filterInflightsAndRequested().empty()
        || connection.sharesLogFiles() && !open.findInstantsBefore(lastWrite()).empty();
  }

  private Predicate<Slice> appendedTo(FileSnapshot from) {
    HoodieTimeline writes = writes();
    if (!connection.sharesLogFiles()) {
      return slice -> false;
    } else if (!writes.containsInstant(from.asOf())) {
      return slice -> !slice.logs().isEmpty();
    }
    Set<String> named = new HashSet<>();
    for (HoodieInstant write :
        writes.getDeltaCommitTimeline().findInstantsAfter(from.asOf()).getInstants()) {
      Timeline.metadata(writes, write).getWriteStats().forEach(stat -> named.add(stat.getFileId()));
    }
    return slice -> named.contains(slice.fileId());
  }

  private CloseableIterator<RowData> rows(
      SliceReader reader, AvroRows avro, Slice slice, FileSnapshot view) throws IOException {
    if (slice == null) {
      return CloseableIterator.empty();
    }
    CloseableIterator<IndexedRecord> records = reader.rows(slice, view.asOf(), record -> record);
    return CloseableIterator.adapterForIterator(
        new MappingIterator<>(
            new FilterIterator<>(records, ExternalReader::stands),
            record -> keyed(avro.fromAvro(record))),
        records);
  }

  /** Flink's changelog mode keeps a deleted row, with a mark. */
  private static boolean stands(IndexedRecord record) {
    org.apache.avro.Schema.Field mark =
        record.getSchema().getField(HoodieRecord.OPERATION_METADATA_FIELD);
    String operation = mark == null ? "" : String.valueOf(record.get(mark.pos()));
    return !operation.equals(HoodieOperation.DELETE.getName())
        && !operation.equals(HoodieOperation.UPDATE_BEFORE.getName());
  }

  private RowData keyed(RowData row) {
    Schema schema = table.info().schema();
    for (int position : schema.positions(schema.key())) {
      if (row.isNullAt(position)) {
        throw table.refusal(
            Cause.BAD_ROW,
            "The table %s has a row whose key column %s is NULL."
                .formatted(table.path(), schema.names().get(position)),
            "delete that row, and " + TableReader.REFILL_READERS);
      }
    }
    return row;
  }

  /** The table may gain columns, and must keep those that the job was planned with. */
  private HoodieSchema schema() {
    HoodieSchema now = ExternalTable.schema(meta);
    for (Column column : table.info().schema().columns()) {
      org.apache.avro.Schema.Field field = now.toAvroSchema().getField(column.name());
      if (field == null || !ExternalTable.column(field, table.path()).equals(column)) {
        throw table.refusal(
            field == null ? Cause.COLUMN_MISSING : Cause.DEFINITION_CHANGED,
            "The table %s has lost the column %s, or changed its type."
                .formatted(table.path(), column.name()),
            "see what `hudijoin plan` says, and submit again.");
      }
    }
    return now;
  }

  private void requireKept(FileSnapshot view) {
    if (!view.asOf().isEmpty() && !writes().containsOrBeforeTimelineStarts(view.asOf())) {
      throw table.refusal(
          Cause.UNLOGGED_CHANGE,
          "A restore or a rollback has taken the commit %s, which the job has read, from the table %s."
              .formatted(view.asOf(), table.path()),
          TableReader.REFILL_READERS);
    }
  }

  private Refusal cleaned(String file) {
    return table.refusal(
        Cause.HISTORY_LOST,
        "The job has fallen too far behind the table %s: its file %s has been cleaned or deleted."
            .formatted(table.path(), file),
        "have the table's writer keep more commits, and " + TableReader.REFILL_READERS);
  }

  private HoodieTimeline writes() {
    return meta.getActiveTimeline().getCommitsTimeline().filterCompletedInstants();
  }

  private String lastWrite() {
    return writes().lastInstant().map(HoodieInstant::requestedTime).orElse("");
  }

  private static Map<String, Slice> byGroup(FileSnapshot view) {
    return view.slices().stream().collect(Collectors.toMap(Slice::group, slice -> slice));
  }
}
