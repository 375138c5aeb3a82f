package io.hudijoin.mysql;

import io.debezium.data.Envelope;
import io.debezium.relational.TableId;
import io.hudijoin.Refusal;
import io.hudijoin.codec.CodecType;
import io.hudijoin.mysql.CapturedTable.Used;
import io.hudijoin.mysql.sql.TableName;
import io.hudijoin.progress.Note;
import io.hudijoin.row.Column;
import io.hudijoin.row.Rows;
import io.hudijoin.row.ZeroDate;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.cdc.connectors.mysql.source.utils.RecordUtils;
import org.apache.flink.cdc.debezium.DebeziumDeserializationSchema;
import org.apache.flink.table.data.StringData;
import org.apache.flink.util.Collector;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;

/** Turns Debezium's events into upserts, deletes and heartbeats. */
final class ChangeDecoder implements DebeziumDeserializationSchema<Captured> {
  private static final long serialVersionUID = 1L;
  private static final int MOST_ROW_MEGABYTES = 64;
  private static final int SHOWN_CHARACTERS = 60;

  private final Selection.Spec spec;
  private transient Selection selection;
  private transient Map<TableId, List<Target>> targets;

  ChangeDecoder(Selection.Spec spec) {
    this.spec = spec;
  }

  @Override
  public TypeInformation<Captured> getProducedType() {
    return new CodecType<>(Captured.Format.class);
  }

  @Override
  public void deserialize(SourceRecord event, Collector<Captured> out) {
    if (RecordUtils.isHeartbeatEvent(event)) {
      out.collect(new Captured(0, null, BinlogPosition.of(event.sourceOffset())));
      return;
    }
    if (RecordUtils.isSchemaChangeEvent(event)) {
      return;
    }
    // A change of the primary key comes as a delete and then a create.
    Envelope.Operation operation = Envelope.operationFor(event);
    boolean delete = operation == Envelope.Operation.DELETE;
    Struct image =
        ((Struct) event.value())
            .getStruct(delete ? Envelope.FieldName.BEFORE : Envelope.FieldName.AFTER);
    long position =
        operation == Envelope.Operation.READ
            ? Note.IN_SNAPSHOT
            : BinlogPosition.of(event.sourceOffset());
    for (Target target : targets(RecordUtils.getTableId(event))) {
      out.collect(new Captured(target.number, target.pack(image, delete), position));
    }
  }

  private List<Target> targets(TableId id) {
    if (targets == null) {
      selection = new Selection(spec);
      targets = new HashMap<>();
    }
    return targets.computeIfAbsent(
        id,
        any -> {
          TableName table = selection.canonical(Carrier.name(id));
          return selection.streams(table).mapToObj(number -> new Target(number, table)).toList();
        });
  }

  /** A stream, as one table feeds it. */
  private final class Target {
    private final int number;
    private final TableName table;
    private final CapturedTable stream;
    private final int[] positions;
    private final Rows rows;
    private final Object[] blank;

    Target(int number, TableName table) {
      this.number = number;
      this.table = table;
      stream = spec.tables().get(number);
      positions = stream.schema().positions(stream.used().stream().map(Used::name).toList());
      rows = new Rows(stream.schema().columns());
      blank = new Object[stream.schema().columns().size()];
      if (stream.shardColumn() != null) {
        blank[stream.schema().names().indexOf(stream.shardColumn())] =
            StringData.fromString(table.toString());
      }
    }

    byte[] pack(Struct image, boolean delete) {
      Object[] values = blank.clone();
      for (int position : positions) {
        Column column = stream.schema().columns().get(position);
        Object value = image.get(column.name());
        try {
          values[position] = value == null ? null : Values.convert(value, column);
        } catch (DateTimeException e) {
          throw unreadable(image, column, "which is no date");
        } catch (RuntimeException e) {
          throw unreadable(image, column, "which is no " + column.kind());
        }
        if (ZeroDate.of(values[position], column) != null && stream.key().contains(column.name())) {
          throw unreadable(image, column, "which a key cannot hold");
        }
      }
      byte[] row = rows.pack(values, delete);
      if (row.length > MOST_ROW_MEGABYTES << 20) {
        throw new Refusal(
            "The row %s of %s has %,d bytes, and the limit is %d MiB."
                .formatted(key(image), table, row.length, MOST_ROW_MEGABYTES),
            "leave its large columns out with select(), or shorten it. Then "
                + selection.reload(table));
      }
      return row;
    }

    private Refusal unreadable(Struct image, Column column, String why) {
      return new Refusal(
          "Column %s of %s is %s in the row %s, %s."
              .formatted(column.name(), table, shown(image, column.name()), key(image), why),
          "correct it in MySQL, or leave the column out with select(). Then "
              + selection.reload(table));
    }

    private String key(Struct image) {
      return stream.key().stream()
          .map(name -> name + "=" + shown(image, name))
          .collect(Collectors.joining(", ", "(", ")"));
    }

    private static String shown(Struct image, String column) {
      String text =
          image.get(column) instanceof ByteBuffer bytes
              ? "0x" + HexFormat.of().formatHex(bytes.array())
              : String.valueOf(image.get(column)).replaceAll("\\p{Cntrl}", " ");
      return text.length() > SHOWN_CHARACTERS ? text.substring(0, SHOWN_CHARACTERS) + "..." : text;
    }
  }
}
