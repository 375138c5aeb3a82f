package io.hudijoin.kafka;

import io.hudijoin.plan.Node;
import io.hudijoin.row.Rows;
import java.util.Map;
import java.util.function.Consumer;

/** Reads a topic again from where a source started in it, from outside the job. */
public record Replay(Node.KafkaScan scan, TopicClient client, Start start) {
  /** Whether Kafka still holds every offset that the source has read. */
  public boolean isWhole() {
    return client.beginnings().entrySet().stream()
        .allMatch(first -> first.getValue() <= start.of(first.getKey()));
  }

  /** Up to the topic's present end. {@code rejects} gets packed rows of a rejects table. */
  public void read(Consumer<Version> versions, Consumer<byte[]> rejects) {
    Decoder decoder = new Decoder(scan);
    Map<Integer, Long> firsts = client.beginnings();
    client
        .ends(start)
        .forEach(
            (partition, end) ->
                client.read(
                    partition,
                    Math.max(firsts.getOrDefault(partition, 0L), start.of(partition)),
                    end,
                    record -> {
                      try {
                        decoder.decode(record).forEach(versions);
                      } catch (BadRecord bad) {
                        rejects.accept(Rows.bytes(decoder.reject(record, bad.getMessage())));
                      }
                    }));
  }
}
