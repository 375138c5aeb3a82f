package io.hudijoin.verify;

import io.hudijoin.hudi.Newest;
import io.hudijoin.hudi.TableInfo;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.kafka.Replay;
import io.hudijoin.kafka.Stamps;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Plan;
import io.hudijoin.row.Rows;
import io.hudijoin.verify.batch.Scratch.Space;
import java.util.List;
import java.util.Map;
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
            .collect(Collectors.toSet());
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
    for (Node.Rejects rejects : plan.nodes(Node.Rejects.class)) {
      startFromMirror(rejects, copies.get(rejects), row -> {});
    }
    for (Replay topic : topics) {
      pass.progress().begin("Reading " + topic.scan().topic().topic() + " from Kafka");
      List<Copy> rejects =
          plan.nodes(Node.Rejects.class).stream()
              .filter(scan -> scan.feeds().contains(topic.scan().source()))
              .map(copies::get)
              .toList();
      try (Space latest = pass.space()) {
        read(topic, copies.get(topic.scan()), rejects, latest, pass.progress());
      }
    }
  }

  private void read(Replay topic, Copy copy, List<Copy> rejects, Space latest, Progress progress)
      throws Exception {
    Stamps stamps = new Stamps(topic.scan());
    startFromMirror(
        topic.scan(),
        copy,
        row -> latest.put(copy.packer().key(Rows.bytes(row)), stamps.floor(row)));
    topic.read(
        version -> {
          progress.row();
          byte[] key = copy.packer().key(version.row());
          byte[] before = latest.get(key);
          if (before == null || stamps.replaces(version.stamp(), before)) {
            latest.put(key, version.stamp());
            copy.apply(version.row());
          }
        },
        reject -> rejects.forEach(each -> each.apply(reject)));
  }

  private void startFromMirror(Node.Scan scan, Copy copy, Consumer<RowData> also) throws Exception {
    if (!isShortened(scan) || plan.mirror(scan).isEmpty()) {
      return;
    }
    String path = plan.mirror(scan).get().write().path();
    try (CloseableIterator<RowData> rows =
        Newest.rows(TableSpec.forReading(path, TableInfo.find(path).orElseThrow()))) {
      rows.forEachRemaining(also.andThen(row -> copy.apply(Rows.bytes(row))));
    }
  }

  private Stream<Node.Scan> shortened(Plan.Table table) {
    return table.nodes(Node.Scan.class).stream().filter(this::isShortened);
  }

  private boolean isShortened(Node.Scan scan) {
    return scan.feeds().stream().anyMatch(shortened::contains);
  }
}
