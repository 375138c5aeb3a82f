package io.hudijoin.hudi.write;

import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.hudi.HudiOptions;
import io.hudijoin.hudi.Slice;
import io.hudijoin.hudi.TableClient;
import io.hudijoin.hudi.TableInfo;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.TableVersion;
import io.hudijoin.hudi.rows.AvroEncoder;
import io.hudijoin.hudi.rows.AvroRows;
import io.hudijoin.hudi.rows.DateMarks;
import io.hudijoin.hudi.rows.FileIds;
import io.hudijoin.hudi.rows.FloatDigits;
import io.hudijoin.hudi.rows.FolderCase;
import io.hudijoin.hudi.rows.RecordKeys;
import io.hudijoin.row.Column;
import io.hudijoin.row.Rows;
import io.hudijoin.row.ZeroDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.AvroRuntimeException;
import org.apache.commons.io.function.IOSupplier;
import org.apache.commons.io.function.Uncheck;
import org.apache.flink.table.data.RowData;
import org.apache.hudi.client.WriteStatus;
import org.apache.hudi.common.model.HoodieAvroIndexedRecord;
import org.apache.hudi.common.model.HoodieEmptyRecord;
import org.apache.hudi.common.model.HoodieKey;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.model.HoodieWriteStat;

/**
 * Folds changes to the last one per key, and writes a file for each file group that has any. The
 * folding is needed: Hudi writes a log file's deletes after its upserts, which would lose a row
 * that was deleted and inserted again. One buffer serves all partitions, and one file is open at a
 * time.
 */
public final class TableWriter {
  private static final int BYTES_PER_ENTRY = 128;

  private final TableInfo table;
  private final GroupFiles files;
  private final FolderCase folders;
  private final Rows rows;
  private final AvroRows avro;
  private final AvroEncoder encoder;
  private final DateMarks marks;
  private final int[] dates;
  private final long maxBytes;
  private final Map<FileGroup, Map<String, byte[]>> groups = new LinkedHashMap<>();
  private final FileIds fileIds;
  private final Map<FileGroup, List<String>> staged = new HashMap<>();
  private long bytes;

  public TableWriter(TableSpec spec) {
    TableClient connection = new TableClient(spec);
    Repartitioning.withholdRootMetadata(connection);
    table = spec.info();
    FloatDigits.requireWritable(table);
    fileIds = new FileIds(table, TableVersion.of(spec.path()));
    files = new GroupFiles(connection);
    folders = new FolderCase(spec);
    rows = new Rows(table.schema().columns());
    avro = new AvroRows(table.schema());
    encoder = new AvroEncoder(table.schema());
    marks = new DateMarks(spec.path());
    List<Column> columns = table.schema().columns();
    dates = IntStream.range(0, columns.size()).filter(i -> ZeroDate.fits(columns.get(i))).toArray();
    maxBytes = connection.config().getProps().getLong(HudiOptions.BUFFER_BYTES);
  }

  public void add(String partition, RecordKeys.Place place, byte[] row) {
    FileGroup group = new FileGroup(partition, fileIds.in(partition).get(place.bucket()));
    byte[] old =
        groups.computeIfAbsent(group, any -> new LinkedHashMap<>()).put(place.recordKey(), row);
    bytes += row.length + (old == null ? BYTES_PER_ENTRY : -old.length);
  }

  public boolean isEmpty() {
    return groups.isEmpty();
  }

  public boolean isFull() {
    return bytes >= maxBytes;
  }

  /** Returns the write stats that the commit of the instant needs. */
  public List<String> flush(String instant) {
    List<String> stats = new ArrayList<>();
    groups.forEach(
        (group, changes) -> {
          changes.values().forEach(row -> markDates(rows.view(row), instant));
          boolean logged = files.logs(group);
          Stream<HoodieRecord<Object>> records =
              changes.entrySet().stream().map(change -> record(change, group.partition(), logged));
          folders.requireOwn(group.partition());
          stats.addAll(printed(instant, files.write(instant, group, records)));
          // Another writer may have made the folder meanwhile.
          folders.requireOwn(group.partition());
        });
    files.rest();
    groups.clear();
    bytes = 0;
    return stats;
  }

  /**
   * Merges the files of one of its groups into a base file, and returns the write stats. That is
   * for a table of version 6, and for the groups that {@link #stagedWithLogs} gives.
   */
  public List<String> compact(String instant, FileGroup group) {
    List<String> stats = printed(instant, files.compact(instant, group));
    files.rest();
    return stats;
  }

  /** Those of its buckets whose newest base file is still the one that a plan has seen. */
  public List<FileGroup> uncompacted(List<Slice> planned, IntPredicate buckets) {
    List<FileGroup> left = new ArrayList<>();
    for (Slice slice : planned) {
      FileGroup group = new FileGroup(slice.partition(), slice.fileId());
      if (writes(group, buckets) && slice.base().equals(files.newest(group).base())) {
        left.add(group);
      }
    }
    files.rest();
    return left;
  }

  /** The write stats of the newest files of a replacement, which no commit names yet. */
  public List<String> staged() {
    return staged.values().stream().flatMap(List::stream).toList();
  }

  public List<FileGroup> stagedWithLogs() {
    return staged.keySet().stream().filter(group -> staged.get(group).size() > 1).toList();
  }

  /** Goes on from what {@link #staged} gave, for those buckets that it writes now. */
  public void restage(List<String> stats, IntPredicate buckets) {
    for (String json : stats) {
      HoodieWriteStat stat = TableClient.parseStats(List.of(json)).get(0);
      if (writes(FileGroup.of(stat), buckets)) {
        stage(stat, json);
        files.continueFrom(FileGroup.of(stat), stat.getPath());
      }
    }
  }

  private boolean writes(FileGroup group, IntPredicate buckets) {
    int bucket = fileIds.in(group.partition()).indexOf(group.fileId());
    return bucket >= 0 && buckets.test(bucket);
  }

  private List<String> printed(String instant, List<WriteStatus> written) {
    List<String> stats = TableClient.printStats(written);
    for (int i = 0; instant.equals(table.since()) && i < stats.size(); i++) {
      stage(written.get(i).getStat(), stats.get(i));
    }
    return stats;
  }

  private void stage(HoodieWriteStat file, String json) {
    if (Slice.isBase(file.getPath())) {
      staged.put(FileGroup.of(file), new ArrayList<>());
    }
    staged.get(FileGroup.of(file)).add(json);
  }

  private void markDates(RowData row, String instant) {
    if (!Rows.isDelete(row)) {
      for (int position : dates) {
        marks.note(rows.get(row, position), table.schema().columns().get(position), instant);
      }
    }
  }

  @SuppressWarnings("unchecked")
  private HoodieRecord<Object> record(
      Map.Entry<String, byte[]> change, String partition, boolean logged) {
    HoodieKey key = new HoodieKey(change.getKey(), partition);
    RowData row = rows.view(change.getValue());
    HoodieRecord<?> record;
    if (Rows.isDelete(row)) {
      record = new HoodieEmptyRecord<>(key, HoodieRecord.HoodieRecordType.AVRO);
    } else if (logged) {
      record = new LoggedRow(key, own -> converted(key, () -> encoder.encode(own, row)));
    } else {
      record = new HoodieAvroIndexedRecord(key, converted(key, () -> avro.toAvro(row)));
    }
    return (HoodieRecord<Object>) record;
  }

  private <T> T converted(HoodieKey key, IOSupplier<T> conversion) {
    try {
      return Uncheck.get(conversion);
    } catch (AvroRuntimeException e) {
      throw table.refusal(
          Cause.BAD_ROW,
          "The row with the key %s cannot be written to table %s: %s."
              .formatted(key.getRecordKey(), table.name(), e.getMessage()),
          "correct the row at its source, and " + Refusal.refill(List.of(table.name())));
    }
  }
}
