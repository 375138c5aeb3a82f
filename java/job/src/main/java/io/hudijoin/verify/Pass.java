package io.hudijoin.verify;

import io.hudijoin.deployment.JobRecord;
import io.hudijoin.description.JobDescription.FromMySql;
import io.hudijoin.description.JobDescription.Input;
import io.hudijoin.expression.Expression;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.read.SnapshotReader;
import io.hudijoin.hudi.rows.RecordKeys;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Plan;
import io.hudijoin.row.Column;
import io.hudijoin.row.Rows;
import io.hudijoin.source.Copies;
import io.hudijoin.source.SourceHandle;
import io.hudijoin.status.HeldByTable;
import io.hudijoin.storage.Location;
import io.hudijoin.verify.batch.Query;
import io.hudijoin.verify.copy.Copy;
import io.hudijoin.verify.copy.Packer;
import io.hudijoin.verify.copy.Scratch;
import io.hudijoin.verify.tap.Line;
import io.hudijoin.verify.tap.Tap;
import io.hudijoin.verify.tap.Watch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.IOUtils;

/**
 * One reading of every table that a job reads or writes, into copies on disk.
 *
 * <p>While the job runs, the log of each table's tap then brings its copy up to a checkpoint. A row
 * that changed during the reading is in the log, so it does not matter which version was read.
 */
final class Pass implements Copies, AutoCloseable {
  /** What a source has lost, as {@link Copies#limit} tells it. */
  private record Limit(boolean compares, String remark) {}

  private static final String UNDECIDABLE =
      "It cannot be compared, since op_ts decides which rows it has, and MySQL keeps no op_ts."
          + " Write the source to a table, and read that.";

  final VerifyProgress progress;
  final Map<Copy, Line> lines = new IdentityHashMap<>();

  /** By table: rows that are a second of their key, or in a bucket that no change can reach. */
  final Map<String, Scratch.Space> strays = new HashMap<>();

  /** Null if the job is not running. */
  JobFollower follower;

  private final JobRecord job;
  private final Expression.Compiler compiler;
  private final Location home;
  private final Path folder;
  private final Scratch scratch;
  private final Map<Node.Scan, Copy> read = new HashMap<>();
  private final Map<String, Copy> written = new HashMap<>();
  private final Map<Node.Scan, Limit> limits = new HashMap<>();
  private final Map<List<?>, Expression> compiled = new HashMap<>();

  Pass(JobRecord job, Expression.Compiler compiler, VerifyProgress progress) throws IOException {
    this.job = job;
    this.compiler = compiler;
    this.progress = progress;
    home = Watch.home(job.folder());
    // What a verifier that was killed has left.
    Watch.end(home);
    home.delete();
    folder = home.scratch();
    scratch = new Scratch(folder.resolve("rows"), progress::row);
  }

  /** {@code live} says that the job runs. The copies are then of use from its next cut on. */
  void read(boolean live) throws Exception {
    if (live) {
      follower = new JobFollower(job, progress);
      // In a first snapshot a key's changes do not all come through one task.
      follower.catchUp();
    }
    Watch watch = live ? Watch.start(home) : null;
    for (Plan.Table table : job.plan().tables()) {
      for (Node.Scan scan : table.nodes(Node.Scan.class)) {
        read.computeIfAbsent(
            scan, any -> copy(Tap.Site.of(scan), watch, hidesLosses(scan), timeColumns(scan)));
      }
      written.put(table.name(), copy(Tap.Site.of(table), watch, false, List.of()));
    }
    if (live) {
      follower.follow(List.copyOf(lines.values()));
    }
    for (Plan.Table table : job.plan().tables()) {
      readWritten(table);
    }
    for (SourceHandle source : job.sources().all()) {
      source.scan(this);
    }
    if (live) {
      follower.catchUp();
    }
  }

  @Override
  public void begin(String step) {
    progress.begin(step);
  }

  @Override
  public void apply(Node.Scan scan, byte[] change) {
    progress.row();
    read.get(scan).apply(change);
  }

  @Override
  public void limit(Node.Scan scan, boolean compares, String remark) {
    limits.put(scan, new Limit(compares, remark));
  }

  List<Finding> compare(int mostListed) throws IOException {
    List<Finding> found = new ArrayList<>();
    HeldByTable held = HeldByTable.read(job.store());
    for (Plan.Table table : job.plan().tables()) {
      Limit limit =
          held.refusal(table).map(why -> new Limit(false, why.found())).orElse(limit(table));
      if (!limit.compares) {
        found.add(Finding.notCompared(table.name(), limit.remark));
        continue;
      }
      try (TableComparison comparison = new TableComparison(this, table)) {
        found.add(comparison.finding(mostListed, limit.remark));
      } catch (Query.Undecidable byTime) {
        found.add(Finding.notCompared(table.name(), UNDECIDABLE));
      }
    }
    return found;
  }

  /** The worst among a table's inputs. */
  private Limit limit(Plan.Table table) {
    return table.nodes(Node.Scan.class).stream()
        .flatMap(scan -> Stream.ofNullable(limits.get(scan)))
        .min(Comparator.comparing(Limit::compares))
        .orElse(new Limit(true, null));
  }

  @Override
  public Scratch.Space space() {
    return scratch.space();
  }

  Copy copy(Plan.Table table) {
    return written.get(table.name());
  }

  /** The copy of a table that holds a source's rows as they are. */
  Optional<Copy> mirror(Copy source) {
    return read.keySet().stream()
        .filter(scan -> read.get(scan) == source)
        .findAny()
        .flatMap(this::mirror)
        .map(this::copy);
  }

  /** Brings a table and its inputs up to a checkpoint. {@code changed} hears the table's keys. */
  void advance(Plan.Table table, long checkpoint, Consumer<byte[]> changed) throws IOException {
    for (Node.Scan scan : table.nodes(Node.Scan.class)) {
      lines.get(read.get(scan)).readTo(checkpoint, change -> apply(scan, change));
    }
    Copy output = copy(table);
    lines.get(output).readTo(checkpoint, change -> changed.accept(output.apply(change)));
  }

  Query query(Plan.Table table) {
    Map<Input, Copy> inputs = new HashMap<>();
    table.nodes(Node.Scan.class).forEach(scan -> inputs.put(scan.origin(), read.get(scan)));
    return new Query(
        table.write().input(), table.choices().pairs(), inputs::get, this::compile, scratch);
  }

  @Override
  public void close() throws IOException {
    try (scratch) {
      Watch.end(home);
    }
    FileUtils.deleteDirectoryQuietly(folder.toFile());
    // A tap can add a receipt until its next barrier, which a later pass then clears.
    IOUtils.closeQuietly(home::delete);
  }

  private Expression compile(String text, List<Column> columns) {
    return compiled.computeIfAbsent(List.of(text, columns), any -> compiler.compile(text, columns));
  }

  private Copy copy(Tap.Site site, Watch watch, boolean hidesLosses, List<String> unknown) {
    Copy copy = new Copy(site.schema(), new Packer(site.schema()), space(), hidesLosses, unknown);
    if (watch != null) {
      lines.put(copy, new Line(watch, site.id(), job.plan().job().parallelism()));
    }
    return copy;
  }

  private boolean hidesLosses(Node.Scan scan) {
    return scan.isFromBinlog() && mirror(scan).isEmpty();
  }

  private Optional<Plan.Table> mirror(Node.Scan scan) {
    return job.plan().tables().stream().filter(table -> table.input().equals(scan)).findAny();
  }

  private static List<String> timeColumns(Node.Scan scan) {
    return scan.origin() instanceof FromMySql table ? table.timeColumns() : List.of();
  }

  /** Fills the copy of a table that the job writes, and of each scan that reads it back. */
  private void readWritten(Plan.Table table) throws Exception {
    TableSpec spec = table.forWriting();
    progress.begin("Reading " + spec.info().name());
    Copy own = copy(table);
    List<String> ids = job.plan().readers(table);
    List<Node.Scan> readers =
        read.keySet().stream().filter(scan -> ids.contains(scan.source())).toList();
    RecordKeys keys = new RecordKeys(spec.info());
    strays.put(table.name(), space());
    for (int bucket = 0; bucket < spec.info().buckets(); bucket++) {
      try (CloseableIterator<RowData> rows = SnapshotReader.rows(spec, bucket)) {
        while (rows.hasNext()) {
          progress.row();
          RowData row = rows.next();
          byte[] packed = Rows.bytes(row);
          byte[] key = own.packer().key(packed);
          if (keys.place(row).bucket() != bucket || own.rows().get(key) != null) {
            strays.get(table.name()).put(key, packed);
          } else {
            own.rows().put(key, packed);
            readers.forEach(scan -> read.get(scan).rows().put(key, packed));
          }
        }
      }
    }
  }
}
