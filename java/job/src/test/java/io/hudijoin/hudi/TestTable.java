package io.hudijoin.hudi;

import io.hudijoin.cut.Cut;
import io.hudijoin.cut.Position;
import io.hudijoin.hudi.read.ExternalTable;
import io.hudijoin.hudi.read.SnapshotReader;
import io.hudijoin.hudi.read.TableReader;
import io.hudijoin.hudi.rows.Partitions;
import io.hudijoin.hudi.rows.RecordKeys;
import io.hudijoin.hudi.write.Backlog;
import io.hudijoin.hudi.write.Compactions;
import io.hudijoin.hudi.write.TableWriter;
import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import io.hudijoin.row.Rows;
import io.hudijoin.row.Schema;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.CloseableIterator;
import org.apache.hudi.client.HoodieJavaWriteClient;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.util.Option;

/** A real table of (id INT, value INT) in two buckets. In a map of changes, null is a delete. */
public final class TestTable {
  public static final TableLayout PLAIN = new TableLayout(false, List.of());

  private static final Schema SCHEMA =
      new Schema(List.of(Column.of("id", Kind.INT), Column.of("value", Kind.INT)), List.of("id"));
  private static final int BUCKETS = 2;

  private final TableSpec spec;
  private final Rows rows = new Rows(SCHEMA.columns());
  private final Timeline timeline;

  public TestTable(Path folder, long retainMillis) {
    this(folder, retainMillis, PLAIN);
  }

  public TestTable(Path folder, long retainMillis, TableLayout layout) {
    this(folder, retainMillis, layout, SCHEMA);
  }

  /** With other columns, it is of use only through whole rows. */
  public TestTable(Path folder, long retainMillis, TableLayout layout, Schema schema) {
    this(folder, retainMillis, layout, schema, TableVersion.DEFAULT);
  }

  public static TestTable ofVersion(
      int version, Path folder, long retainMillis, TableLayout layout) {
    return new TestTable(folder, retainMillis, layout, SCHEMA, version);
  }

  private TestTable(
      Path folder, long retainMillis, TableLayout layout, Schema schema, int version) {
    TableInfo info =
        new TableInfo(
            UUID.randomUUID().toString(), "job", "job", "db", "t", BUCKETS, schema, layout);
    try {
      TableCreator.create(folder.toString(), info, version);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    spec =
        new TableSpec(
            folder.toString(),
            info,
            Duration.ZERO,
            retainMillis,
            Map.of("hoodie.keep.min.commits", "2", "hoodie.keep.max.commits", "3"));
    timeline = new Timeline(spec);
  }

  private TestTable(TableSpec spec) {
    this.spec = spec;
    timeline = new Timeline(spec);
  }

  /**
   * The same table as it is written once a replacement has begun, with these columns as its key.
   */
  public TestTable replacement(String... key) throws IOException {
    return begun(spec.info().with(new Schema(SCHEMA.columns(), List.of(key))), false);
  }

  /** Likewise, on its way to other buckets and another layout. */
  public TestTable rearranged(int buckets, TableLayout layout) throws IOException {
    return begun(new TableInfo("", "job", "job", "db", "t", buckets, SCHEMA, layout), true);
  }

  private TestTable begun(TableInfo wanted, boolean rearranges) throws IOException {
    Replacement.begin(spec.path(), wanted, rearranges);
    TableInfo next = TableInfo.planned(spec.path());
    return new TestTable(
        new TableSpec(spec.path(), next, Duration.ZERO, spec.retainMillis(), spec.options()));
  }

  /** The same table as it is written once it has soft deletes, with the mark as a third column. */
  public TestTable softDeleting() throws IOException {
    TableCreator.create(spec.path(), spec.info().softDeleting("gone"), 8);
    return new TestTable(
        TableSpec.forReading(spec.path(), TableInfo.planned(spec.path())).stored());
  }

  /** Whole, at an offset that is the checkpoint's number. */
  public static Cut cutAt(long checkpoint) {
    return new Cut(
        null, List.of(new Position("mysql", "db:3306", "log.1", checkpoint, null, null)));
  }

  public TableSpec spec() {
    return spec;
  }

  public void add(TableWriter writer, int id, Integer value) {
    add(writer, rows.row(new Object[] {id, value}, value == null));
  }

  private void add(TableWriter writer, RowData row) {
    writer.add(
        new Partitions(spec.info()).of(row),
        new RecordKeys(spec.info()).place(row),
        Rows.bytes(row));
  }

  /** Commits one change. */
  public Commit commit(int id, Integer value) {
    return finish(begin(), id, value);
  }

  public String begin() {
    String instant = timeline.newInstant();
    timeline.open(instant);
    return instant;
  }

  public Commit commit(RowData change) {
    return finish(begin(), change);
  }

  public List<RowData> rows() throws Exception {
    List<RowData> all = new ArrayList<>();
    SnapshotReader.forEach(spec, all::add);
    return all;
  }

  public Commit finish(String instant, int id, Integer value) {
    return finish(instant, rows.row(new Object[] {id, value}, value == null));
  }

  private Commit finish(String instant, RowData change) {
    TableWriter writer = new TableWriter(spec);
    add(writer, change);
    Commit commit = new Commit(timeline.last().sequence() + 1, instant, 0);
    timeline.complete(commit, writer.flush(instant), cutAt(commit.sequence()));
    timeline.announce(commit);
    return commit;
  }

  /** Completes an empty instant with Hudi's client alone. */
  public void commitAsAnotherTool(String action) {
    TableClient connection = new TableClient(spec);
    try (HoodieJavaWriteClient<Object> client = connection.client()) {
      String instant = client.startCommit(action);
      connection
          .reload()
          .transitionRequestedToInflight(
              connection.meta().createNewInstant(HoodieInstant.State.REQUESTED, action, instant),
              Option.empty());
      client.setOperationType(WriteOperationType.UPSERT);
      client.commitStats(instant, List.of(), Option.empty(), action);
    }
  }

  /** The base files of the groups that have log files. */
  public List<Slice> uncompacted() {
    return Backlog.list(spec).matching(any -> true).stream().map(Backlog.Logs::base).toList();
  }

  public Optional<String> planCompaction() {
    return new Compactions(spec).plan(uncompacted());
  }

  /** Runs the pending compaction, or else a new one, if there is a log file. */
  public void compact() {
    Compactions compactions = new Compactions(spec);
    if (compactions.areForWriters()) {
      String instant = timeline.newInstant();
      timeline.openCompaction(instant);
      TableWriter writer = new TableWriter(spec);
      List<String> stats = new ArrayList<>();
      writer
          .uncompacted(uncompacted(), any -> true)
          .forEach(group -> stats.addAll(writer.compact(instant, group)));
      timeline.completeCompaction(instant, stats);
      return;
    }
    compactions
        .pending()
        .or(this::planCompaction)
        .ifPresent(
            instant -> {
              List<String> stats = new ArrayList<>();
              for (int part = compactions.start() - 1; part >= 0; part--) {
                stats.addAll(compactions.run(instant, part));
              }
              compactions.complete(instant, stats);
            });
  }

  public Map<Integer, Integer> snapshot() throws Exception {
    Commit last = timeline.last();
    return last.equals(Commit.NONE) ? Map.of() : snapshot(last);
  }

  /** As a reader that knows nothing of hudijoin merges the newest files. */
  public Map<Integer, Integer> snapshotByHudiAlone() throws Exception {
    TableSpec foreign =
        TableSpec.forReading(spec.path(), ExternalTable.describe(spec.path()).orElseThrow());
    Map<Integer, Integer> table = new TreeMap<>();
    apply(SnapshotReader.rows(foreign), table);
    return table;
  }

  public Map<Integer, Integer> snapshot(Commit commit) throws Exception {
    Map<Integer, Integer> table = new TreeMap<>();
    TableReader reader = new TableReader(spec);
    for (int bucket = 0; bucket < spec.info().buckets(); bucket++) {
      apply(reader.snapshot(bucket, commit), table);
    }
    return table;
  }

  /** Applies each commit after {@code from} to a copy of the table, and returns the last. */
  public Commit follow(Commit from, Map<Integer, Integer> copy) throws Exception {
    TableReader reader = new TableReader(spec);
    Commit at = from;
    for (Optional<Commit> next = reader.next(at); next.isPresent(); next = reader.next(at)) {
      at = next.get();
      for (int bucket = 0; bucket < spec.info().buckets(); bucket++) {
        apply(reader.changes(bucket, at), copy);
      }
    }
    return at;
  }

  private static void apply(CloseableIterator<RowData> changes, Map<Integer, Integer> table)
      throws Exception {
    try (changes) {
      changes.forEachRemaining(
          row ->
              table.compute(row.getInt(0), (id, old) -> Rows.isDelete(row) ? null : row.getInt(1)));
    }
  }
}
