package io.hudijoin.source.kafka;

import io.hudijoin.hudi.read.SnapshotReader;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Node.KafkaScan;
import io.hudijoin.plan.Plan;
import io.hudijoin.row.KeyOf;
import io.hudijoin.row.Rows;
import io.hudijoin.source.Copies;
import io.hudijoin.source.kafka.format.BadRecord;
import io.hudijoin.source.kafka.versions.Decoder;
import io.hudijoin.source.kafka.versions.LastRow;
import io.hudijoin.source.kafka.versions.Merger;
import io.hudijoin.source.kafka.versions.Version;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.function.ThrowingConsumer;

/**
 * Reads a topic again for verify, from where its source started, by the job's own rules. Where
 * Kafka has deleted records, it starts from the rows of the topic's mirror, and puts the rest on
 * top.
 */
record TopicReplay(Plan plan, KafkaScan scan, TopicClient client, TopicStart start, Copies copies) {
  private static final int REJECT_WIDTH = Node.Rejects.COLUMNS.columns().size();

  void run() throws Exception {
    copies.begin("Reading " + scan.topic().topic() + " from Kafka");
    // A compacted topic keeps its first offset, so it shows its losses only as it is read.
    if (!client.beginsBy(start) || !read(false)) {
      read(true);
      limit(scan);
      rejectTables().forEach(this::limit);
    }
  }

  /** Returns false if the job has completed a record from one that Kafka no longer holds. */
  private boolean read(boolean fromMirror) throws Exception {
    Merger merger = new Merger(scan);
    List<Node.Rejects> tables = rejectTables();
    Consumer<byte[]> reject = row -> tables.forEach(table -> copies.apply(table, row));
    try (Copies.Space memory = copies.space();
        Copies.Space incomplete = copies.space()) {
      if (fromMirror) {
        readMirror(
            scan,
            row -> {
              merger.adopt(row, new StoredMemory(merger.key(row), memory));
              copies.apply(scan, Rows.bytes(row));
            });
        for (Node.Rejects table : tables) {
          readMirror(table, row -> copies.apply(table, Rows.bytes(row)));
        }
      }
      readRecords(merger, memory, reject, incomplete);
      // The job has rejected such a record too, unless it knew the values that were left out.
      for (Node.Rejects table : incomplete.size() == 0 ? List.<Node.Rejects>of() : tables) {
        readMirror(
            table,
            row -> {
              Optional.ofNullable(incomplete.get(place(row))).ifPresent(reject);
              incomplete.remove(place(row));
            });
      }
      return incomplete.size() == 0;
    }
  }

  /**
   * Up to the topic's present end. It gives packed rows of a rejects table to {@code bad}, and to
   * {@code incomplete} for records that leave out a value which no earlier one has.
   */
  private void readRecords(
      Merger merger, Copies.Space memory, Consumer<byte[]> bad, Copies.Space incomplete) {
    Decoder decoder = new Decoder(scan);
    Rejects rejects = new Rejects(scan);
    Consumer<byte[]> changes = change -> copies.apply(scan, change);
    ThrowingConsumer<Received, IOException> each =
        record -> {
          try {
            for (Version version : decoder.decode(record)) {
              Merger.Memory known = new StoredMemory(version.key(), memory);
              if (merger.merge(version, known, changes) == Merger.Outcome.INCOMPLETE) {
                incomplete.put(place(Rows.view(version.reject(), REJECT_WIDTH)), version.reject());
              }
            }
          } catch (BadRecord cause) {
            bad.accept(rejects.row(record, cause.getMessage()));
          }
        };
    Map<Integer, Long> firsts = client.beginnings();
    for (Map.Entry<Integer, Long> end : client.ends(start).entrySet()) {
      long from = Math.max(firsts.getOrDefault(end.getKey(), 0L), start.of(end.getKey()));
      client.read(end.getKey(), from, end.getValue(), ThrowingConsumer.unchecked(each));
    }
  }

  private void readMirror(Node.Scan of, ThrowingConsumer<RowData, IOException> each)
      throws Exception {
    if (plan.mirror(of).isPresent()) {
      SnapshotReader.forEach(plan.mirror(of).get().forWriting(), each);
    }
  }

  private void limit(Node.Scan of) {
    boolean mirrored = plan.mirror(of).isPresent();
    String outcome =
        mirrored
            ? "A key with no record left is taken as its mirror has it."
            : "No table holds that topic whole, so it cannot be compared.";
    copies.limit(of, mirrored, "Kafka has deleted records that it was made from. " + outcome);
  }

  /** The key of a rejected record. */
  private static byte[] place(RowData reject) {
    return Rows.bytes(new KeyOf(Node.Rejects.COLUMNS).getKey(reject));
  }

  private List<Node.Rejects> rejectTables() {
    return plan.nodes(Node.Rejects.class).stream()
        .filter(table -> table.feeds().contains(scan.source()))
        .toList();
  }

  /** What is known of one key, in a map of bytes. */
  record StoredMemory(byte[] key, Copies.Space space) implements Merger.Memory {
    private static final LastRow.Format ROWS = new LastRow.Format();

    @Override
    public byte[] stamp() {
      return space.get(key);
    }

    @Override
    public void setStamp(byte[] stamp) {
      space.put(key, stamp);
    }

    @Override
    public LastRow last() throws IOException {
      byte[] bytes = space.get(ofRow());
      return bytes == null ? null : ROWS.read(new DataInputDeserializer(bytes));
    }

    @Override
    public void setLast(LastRow last) throws IOException {
      DataOutputSerializer bytes = new DataOutputSerializer(last.row().length);
      ROWS.write(last, bytes);
      space.put(ofRow(), bytes.getCopyOfBuffer());
    }

    /** No key is as long, since packed rows are whole words. */
    private byte[] ofRow() {
      return Arrays.copyOf(key, key.length + 1);
    }
  }
}
