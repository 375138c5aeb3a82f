package io.hudijoin.verify;

import io.hudijoin.hudi.TableInfo;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.read.SnapshotReader;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Plan;
import io.hudijoin.row.Rows;
import io.hudijoin.source.kafka.Replay;
import io.hudijoin.verify.batch.Packer;
import io.hudijoin.verify.batch.Scratch.Space;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.CloseableIterator;

/**
 * Fills the copies of topics and of their rejects. Where Kafka has deleted records, a copy starts
 * from the rows of the topic's mirror, and the records that are left go on top.
 */
final class TopicReading {
  private final Plan plan;
  private final List<Replay> topics;
  private final Set<String> shortened;

  TopicReading(Plan plan, List<Replay> topics) {
    this.plan = plan;
    this.topics = topics;
    shortened =
        topics.stream()
            .filter(topic -> !topic.isWhole())
            .map(topic -> topic.scan().source())
            .collect(Collectors.toCollection(HashSet::new));
  }

  /** Whether all that a table was made from can still be told. */
  boolean canCompare(Plan.Table table) {
    return shortened(table).allMatch(scan -> plan.mirror(scan).isPresent());
  }

  /** What limits a table's comparison, or null. */
  String remark(Plan.Table table) {
    if (shortened(table).findAny().isEmpty()) {
      return null;
    }
    return "Kafka has deleted records that it was made from. "
        + (canCompare(table)
            ? "A key with no record left is taken as its mirror has it."
            : "No table holds that topic whole, so it cannot be compared.");
  }

  void read(Map<Node.Scan, Copy> copies, Pass pass) throws Exception {
    for (Replay topic : topics) {
      pass.progress().begin("Reading " + topic.scan().topic().topic() + " from Kafka");
      // A compacted topic keeps its first offset, so it shows its losses only as it is read.
      if (!read(topic, copies, pass) && shortened.add(topic.scan().source())) {
        read(topic, copies, pass);
      }
    }
  }

  /** Returns false if the job has completed a record from one that Kafka no longer holds. */
  private boolean read(Replay topic, Map<Node.Scan, Copy> copies, Pass pass) throws Exception {
    Copy copy = copies.get(topic.scan());
    List<Node.Rejects> rejects =
        plan.nodes(Node.Rejects.class).stream()
            .filter(scan -> scan.feeds().contains(topic.scan().source()))
            .toList();
    Consumer<byte[]> reject = row -> rejects.forEach(each -> copies.get(each).apply(row));
    Packer places = new Packer(Node.Rejects.COLUMNS);
    try (Space memory = pass.space();
        Space incomplete = pass.space()) {
      Replay.Reading reading = topic.reading(memory::get, memory::put);
      if (isShortened(topic.scan())) {
        readMirror(
            topic.scan(),
            row -> {
              reading.adopt(row);
              copy.apply(Rows.bytes(row));
            });
        for (Node.Rejects each : rejects) {
          readMirror(each, row -> copies.get(each).apply(Rows.bytes(row)));
        }
      }
      reading.read(
          change -> {
            pass.progress().row();
            copy.apply(change);
          },
          reject,
          row -> incomplete.put(places.key(row), row));
      for (Node.Rejects each : incomplete.size() == 0 ? List.<Node.Rejects>of() : rejects) {
        readMirror(
            each,
            row -> {
              byte[] place = places.key(Rows.bytes(row));
              Optional.ofNullable(incomplete.get(place)).ifPresent(reject);
              incomplete.remove(place);
            });
      }
      return incomplete.size() == 0;
    }
  }

  private void readMirror(Node.Scan scan, Consumer<RowData> each) throws Exception {
    if (plan.mirror(scan).isEmpty()) {
      return;
    }
    String path = plan.mirror(scan).get().write().path();
    try (CloseableIterator<RowData> rows =
        SnapshotReader.rows(TableSpec.forReading(path, TableInfo.find(path).orElseThrow()))) {
      rows.forEachRemaining(each);
    }
  }

  private Stream<Node.Scan> shortened(Plan.Table table) {
    return table.nodes(Node.Scan.class).stream().filter(this::isShortened);
  }

  private boolean isShortened(Node.Scan scan) {
    return scan.feeds().stream().anyMatch(shortened::contains);
  }
}
