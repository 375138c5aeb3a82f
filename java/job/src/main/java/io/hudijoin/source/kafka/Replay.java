package io.hudijoin.source.kafka;

import io.hudijoin.plan.Node;
import io.hudijoin.source.kafka.format.BadRecord;
import io.hudijoin.source.kafka.versions.Decoder;
import io.hudijoin.source.kafka.versions.LastRow;
import io.hudijoin.source.kafka.versions.Merger;
import io.hudijoin.source.kafka.versions.Version;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.table.data.RowData;

/** Reads a topic again from where a source started in it, from outside the job. */
public record Replay(Node.KafkaScan scan, TopicClient client, TopicStart start) {
  /** Whether Kafka still holds every offset that the source has read. */
  public boolean isWhole() {
    return client.beginnings().entrySet().stream()
        .allMatch(first -> first.getValue() <= start.of(first.getKey()));
  }

  /** Gives a reading the two ends of an empty map, in which it keeps what it knows of each key. */
  public Reading reading(UnaryOperator<byte[]> get, BiConsumer<byte[], byte[]> put) {
    return new Reading(this, get, put);
  }

  /** One pass over the topic. */
  public static final class Reading {
    private final Replay topic;
    private final Merger merger;
    private final UnaryOperator<byte[]> get;
    private final BiConsumer<byte[], byte[]> put;

    private Reading(Replay topic, UnaryOperator<byte[]> get, BiConsumer<byte[], byte[]> put) {
      this.topic = topic;
      this.get = get;
      this.put = put;
      merger = new Merger(topic.scan);
    }

    /** Starts from a row whose records Kafka may have deleted. */
    public void adopt(RowData row) {
      try {
        merger.adopt(row, new Slot(merger.key(row), get, put));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    /**
     * Up to the topic's present end.
     *
     * @param changes gets packed upserts and deletes
     * @param bad gets packed rows of a rejects table
     * @param incomplete gets those for records that leave out a value which no earlier one has
     */
    public void read(Consumer<byte[]> changes, Consumer<byte[]> bad, Consumer<byte[]> incomplete) {
      Decoder decoder = new Decoder(topic.scan);
      Rejects rejects = new Rejects(topic.scan);
      Consumer<Received> each =
          record -> {
            try {
              for (Version version : decoder.decode(record)) {
                Slot slot = new Slot(version.key(), get, put);
                if (merger.merge(version, slot, changes) == Merger.Outcome.INCOMPLETE) {
                  incomplete.accept(version.reject());
                }
              }
            } catch (BadRecord cause) {
              bad.accept(rejects.row(record, cause.getMessage()));
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          };
      Map<Integer, Long> firsts = topic.client.beginnings();
      topic
          .client
          .ends(topic.start)
          .forEach(
              (partition, end) -> {
                long from = Math.max(firsts.getOrDefault(partition, 0L), topic.start.of(partition));
                topic.client.read(partition, from, end, each);
              });
    }
  }

  /** One key's memory in a map of bytes. */
  record Slot(byte[] key, UnaryOperator<byte[]> get, BiConsumer<byte[], byte[]> put)
      implements Merger.Memory {
    private static final LastRow.Format ROWS = new LastRow.Format();

    @Override
    public byte[] stamp() {
      return get.apply(key);
    }

    @Override
    public void setStamp(byte[] stamp) {
      put.accept(key, stamp);
    }

    @Override
    public LastRow last() throws IOException {
      byte[] bytes = get.apply(ofRow());
      return bytes == null ? null : ROWS.read(new DataInputDeserializer(bytes));
    }

    @Override
    public void setLast(LastRow last) throws IOException {
      DataOutputSerializer bytes = new DataOutputSerializer(last.row().length);
      ROWS.write(last, bytes);
      put.accept(ofRow(), bytes.getCopyOfBuffer());
    }

    /** No key is as long, since packed rows are whole words. */
    private byte[] ofRow() {
      return ByteBuffer.allocate(key.length + 1).put(key).array();
    }
  }
}
