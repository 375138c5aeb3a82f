package io.hudijoin.verify;

import io.hudijoin.description.JobDescription.FromHudi;
import io.hudijoin.description.JobDescription.FromMySql;
import io.hudijoin.description.JobDescription.Input;
import io.hudijoin.description.JobDescription.RejectedRecords;
import io.hudijoin.description.JobDescription.Server;
import io.hudijoin.description.JobDescription.SourceTable;
import io.hudijoin.hudi.TableInfo;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.read.SnapshotReader;
import io.hudijoin.hudi.rows.RecordKeys;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Plan;
import io.hudijoin.row.Rows;
import io.hudijoin.source.mysql.Usage;
import io.hudijoin.source.mysql.server.MySqlReader;
import io.hudijoin.storage.Location;
import io.hudijoin.verify.batch.Packer;
import io.hudijoin.verify.batch.Query;
import io.hudijoin.verify.batch.Scratch;
import io.hudijoin.verify.batch.Scratch.Space;
import io.hudijoin.verify.tap.Line;
import io.hudijoin.verify.tap.Tap;
import io.hudijoin.verify.tap.Watch;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.IOUtils;

/** One reading of every table that a job reads or writes, into copies on disk. */
final class Pass implements AutoCloseable {
  private final Subject job;
  private final VerifyProgress progress;
  private final Location folder;
  private final Scratch scratch;
  private final Map<Node.Scan, Copy> read = new HashMap<>();
  private final Map<String, Copy> written = new HashMap<>();
  private final Map<Input, List<Copy>> byOrigin = new LinkedHashMap<>();
  private final Map<Input, Space> strays = new HashMap<>();
  private final List<Line> lines = new ArrayList<>();
  private final TopicReading topics;
  private JobFollower follower;

  Pass(Subject job, VerifyProgress progress) throws IOException {
    this.job = job;
    this.progress = progress;
    folder = job.home();
    topics = new TopicReading(job.plan(), job.topics());
    // What a verifier that was killed has left.
    Watch.end(folder);
    folder.delete();
    FileUtils.deleteDirectory(job.scratch().toFile());
    scratch = new Scratch(Files.createDirectories(job.scratch()).resolve("rows"), progress::row);
  }

  /** {@code live} says that the job runs. The copies are then of use from its next cut on. */
  void read(boolean live) throws Exception {
    Watch watch = null;
    if (live) {
      follower = new JobFollower(job, progress);
      // In a first snapshot a key's changes do not all come through one task.
      follower.catchUp();
      watch = Watch.start(folder);
    }
    for (Plan.Table table : job.plan().tables()) {
      for (Node.Scan scan : table.nodes(Node.Scan.class)) {
        if (!read.containsKey(scan)) {
          read.put(scan, copy(origin(scan), Sites.of(scan), watch, hidesLosses(scan)));
        }
      }
      written.put(table.name(), copy(origin(table), Sites.of(table), watch, false));
    }
    if (live) {
      follower.follow(lines);
    }
    for (Input origin : byOrigin.keySet()) {
      if (origin instanceof FromHudi table) {
        readHudi(table);
      } else if (origin instanceof FromMySql table) {
        readMySql(table);
      }
    }
    topics.read(read, this);
    if (live) {
      follower.catchUp();
    }
  }

  /** Null if the job is not running. */
  JobFollower follower() {
    return follower;
  }

  TopicReading topics() {
    return topics;
  }

  VerifyProgress progress() {
    return progress;
  }

  Space space() {
    return scratch.space();
  }

  Copy copy(Plan.Table table) {
    return written.get(table.name());
  }

  /** Rows that are a second of their key, or in a bucket where no change can reach them. */
  Space strays(Plan.Table table) {
    return strays.get(origin(table));
  }

  /** Brings a table and its inputs up to a checkpoint. {@code changed} hears the table's keys. */
  void advance(Plan.Table table, long checkpoint, Consumer<byte[]> changed) throws IOException {
    for (Node.Scan scan : table.nodes(Node.Scan.class)) {
      read.get(scan).advance(checkpoint, key -> progress.row());
    }
    copy(table).advance(checkpoint, changed);
  }

  Query query(Plan.Table table) {
    Map<Input, Copy> inputs = new HashMap<>();
    table.nodes(Node.Scan.class).forEach(scan -> inputs.put(origin(scan), read.get(scan)));
    return new Query(
        table.write().input(), table.choices().pairs(), inputs::get, job.compiler(), scratch);
  }

  @Override
  public void close() throws IOException {
    try (scratch) {
      Watch.end(folder);
    }
    FileUtils.deleteDirectoryQuietly(job.scratch().toFile());
    // A tap can add a receipt until its next barrier, which a later pass then clears.
    IOUtils.closeQuietly(folder::delete);
  }

  private Copy copy(Input origin, Tap.Site site, Watch watch, boolean hidesLosses) {
    Line line = null;
    if (watch != null) {
      line = new Line(watch, site.id(), job.plan().job().parallelism());
      lines.add(line);
    }
    Copy copy = new Copy(site.schema(), new Packer(site.schema()), space(), line, hidesLosses);
    byOrigin.computeIfAbsent(origin, any -> new ArrayList<>()).add(copy);
    return copy;
  }

  private boolean hidesLosses(Node.Scan scan) {
    return scan instanceof Node.MySqlScan
        && job.plan().tables().stream().noneMatch(table -> table.input().equals(scan));
  }

  private Input origin(Node.Scan scan) {
    if (scan instanceof Node.MySqlScan table) {
      String server = job.plan().servers().get(scan.source()).id();
      return new FromMySql(server, table.table().database(), table.table().name());
    } else if (scan instanceof Node.KafkaScan topic) {
      return topic.topic();
    } else if (scan instanceof Node.Rejects rejects) {
      return new RejectedRecords(job.plan().mirror(rejects).orElseThrow().name());
    }
    return new FromHudi(((Node.HudiScan) scan).path());
  }

  private static Input origin(Plan.Table table) {
    return new FromHudi(table.write().path());
  }

  private void readMySql(FromMySql origin) {
    List<Node.MySqlScan> scans =
        job.plan().nodes(Node.MySqlScan.class).stream()
            .filter(scan -> origin(scan).equals(origin))
            .toList();
    Set<String> used = new HashSet<>();
    scans.forEach(scan -> used.addAll(Usage.columns(scan, job.plan())));
    SourceTable table = scans.get(0).table().keeping(used);
    Server server =
        job.servers().stream().filter(each -> each.id().equals(origin.server())).findAny().get();
    progress.begin("Reading " + table.database() + "." + table.name() + " from MySQL");
    List<Copy> copies = byOrigin.get(origin);
    Packer packer = copies.get(0).packer();
    try (MySqlReader mysql = job.connect(server)) {
      mysql.read(
          table, copies.get(0).schema(), row -> store(copies, packer.key(row), packer.pack(row)));
    }
  }

  private void readHudi(FromHudi origin) throws Exception {
    TableInfo info = TableInfo.findAny(origin.path()).orElseThrow();
    progress.begin("Reading " + info.name());
    List<Copy> copies = byOrigin.get(origin);
    Copy first = copies.get(0);
    TableSpec table = TableSpec.forReading(origin.path(), info.with(first.schema()));
    RecordKeys keys = new RecordKeys(table.info());
    strays.put(origin, space());
    for (int bucket = 0; bucket < info.buckets(); bucket++) {
      try (CloseableIterator<RowData> rows = SnapshotReader.rows(table, bucket)) {
        while (rows.hasNext()) {
          RowData row = rows.next();
          byte[] key = first.packer().key(Rows.bytes(row));
          if (keys.place(row).bucket() != bucket || first.rows().get(key) != null) {
            strays.get(origin).put(key, Rows.bytes(row));
          } else {
            store(copies, key, Rows.bytes(row));
          }
        }
      }
    }
  }

  private void store(List<Copy> copies, byte[] key, byte[] row) {
    progress.row();
    copies.forEach(copy -> copy.rows().put(key, row));
  }
}
