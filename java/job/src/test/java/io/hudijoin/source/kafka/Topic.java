package io.hudijoin.source.kafka;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.hudijoin.description.JobDescription.FromKafka;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.types.TopicColumns;
import io.hudijoin.row.Column;
import io.hudijoin.row.Rows;
import io.hudijoin.source.kafka.format.BadRecord;
import io.hudijoin.source.kafka.versions.Decoder;
import io.hudijoin.source.kafka.versions.LastRow;
import io.hudijoin.source.kafka.versions.Merger;
import io.hudijoin.source.kafka.versions.Version;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.table.data.RowData;

/**
 * Gives records to a decoder and a merger, and holds the table that results. The first column is
 * the key. In a record, ' stands for " and ´ for '.
 */
public final class Topic {
  private final Node.KafkaScan scan;
  private final Merger merger;
  private final Map<ByteBuffer, Memory> memory = new HashMap<>();
  private final Map<String, String> table = new TreeMap<>();
  private final List<String> causes = new ArrayList<>();
  private Decoder decoder;
  private long offset;
  private int partition;
  private long millis;

  /** {@code settings} are options as name=value, or key= and order_by=. */
  public Topic(String format, String schema, String... settings) {
    Map<String, String> options = new HashMap<>(Map.of("key", schema.split(" ")[0]));
    for (String setting : settings) {
      options.put(setting.split("=", 2)[0], setting.split("=", 2)[1]);
    }
    List<String> key = List.of(options.remove("key").split(","));
    String orderBy = options.remove("order_by");
    FromKafka topic =
        new FromKafka("", "", "t", format, schema, key, orderBy, null, "", options, null, null);
    scan = TopicColumns.scan("topic:t", topic, null);
    decoder = new Decoder(scan);
    merger = new Merger(scan);
  }

  public Topic at(int newPartition, long newMillis) {
    partition = newPartition;
    millis = newMillis;
    return this;
  }

  public Topic send(String... values) {
    for (String value : values) {
      keyed(null, value);
    }
    return this;
  }

  public Topic keyed(String key, String value) {
    return raw(bytes(key), value);
  }

  public Topic raw(byte[] key, String value) {
    return bytes(key, bytes(value));
  }

  public Topic bytes(byte[] key, byte[] value) {
    try {
      for (Version version :
          decoder.decode(new Received(partition, offset++, millis, key, value))) {
        if (merger.merge(version, slot(version.key()), this::apply) == Merger.Outcome.INCOMPLETE) {
          causes.add(
              new Rows(Node.Rejects.COLUMNS.columns())
                  .view(version.reject())
                  .getString(4)
                  .toString());
        }
      }
    } catch (BadRecord bad) {
      causes.add(bad.getMessage());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return this;
  }

  /** Goes on with a new decoder, from the histories as a checkpoint holds them. */
  public Topic restored() {
    Decoder next = new Decoder(scan);
    decoder.histories.forEach((number, history) -> next.histories.put(number, history.copy()));
    decoder = next;
    return this;
  }

  /** Starts from a table's row. */
  public Topic adopt(Object... values) throws IOException {
    RowData row = new Rows(scan.schema().columns()).row(values, false);
    merger.adopt(row, slot(merger.key(row)));
    apply(Rows.bytes(row));
    return this;
  }

  /** The rows with ; between them, and then each bad record's cause after a !. */
  String result() {
    return String.join("; ", table.values())
        + causes.stream().map(cause -> " !" + cause).collect(Collectors.joining());
  }

  private Merger.Memory slot(byte[] key) {
    return memory.computeIfAbsent(ByteBuffer.wrap(key), any -> new Memory());
  }

  private void apply(byte[] change) {
    List<Column> columns = scan.schema().columns();
    Rows rows = new Rows(columns);
    RowData row = rows.view(change);
    List<String> texts =
        IntStream.range(0, columns.size())
            .mapToObj(i -> text(rows.get(row, i), columns.get(i)))
            .toList();
    String key =
        IntStream.of(scan.schema().positions(scan.schema().key()))
            .mapToObj(texts::get)
            .collect(Collectors.joining(" "));
    table.compute(key, (any, was) -> Rows.isDelete(row) ? null : String.join(" ", texts));
  }

  private static String text(Object value, Column column) {
    return value == null
        ? "null"
        : switch (column.kind()) {
          case BYTES -> "x" + HexFormat.of().formatHex((byte[]) value);
          case DATE -> LocalDate.ofEpochDay((Integer) value).toString();
          case TIME -> Duration.ofNanos((Long) value * 1000).toString();
          default -> value.toString();
        };
  }

  private static byte[] bytes(String text) {
    return text == null
        ? null
        : text.replace('\'', '"').replace('´', '\'').getBytes(StandardCharsets.UTF_8);
  }

  /** {@code expected} is a result, in which the words after a ! are a part of the cause. */
  public void is(String expected) {
    String pattern =
        Arrays.stream(expected.split(" ?!", -1))
            .map(Pattern::quote)
            .reduce((one, cause) -> one + " ![^!]*" + cause + "[^!]*")
            .orElseThrow();
    if (!result().matches(pattern)) {
      assertEquals(expected, result());
    }
  }

  /** The last row goes through its stored form. */
  private static final class Memory implements Merger.Memory {
    private final DataOutputSerializer last = new DataOutputSerializer(64);
    private byte[] stamp;

    @Override
    public byte[] stamp() {
      return stamp;
    }

    @Override
    public void setStamp(byte[] newStamp) {
      stamp = newStamp;
    }

    @Override
    public LastRow last() throws IOException {
      return last.length() == 0
          ? null
          : new LastRow.Format().read(new DataInputDeserializer(last.getCopyOfBuffer()));
    }

    @Override
    public void setLast(LastRow row) throws IOException {
      last.clear();
      new LastRow.Format().write(row, last);
    }
  }
}
