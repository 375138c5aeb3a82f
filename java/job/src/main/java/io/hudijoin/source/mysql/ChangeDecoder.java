package io.hudijoin.source.mysql;

import io.debezium.data.Envelope;
import io.debezium.relational.TableId;
import io.hudijoin.progress.ProgressEntry;
import io.hudijoin.source.mysql.cascade.CascadeGraph;
import io.hudijoin.source.mysql.cascade.Message;
import io.hudijoin.source.mysql.cascade.flink.CascadeFeed;
import io.hudijoin.source.mysql.table.TableName;
import io.hudijoin.source.mysql.values.DebeziumTableStub;
import io.hudijoin.source.mysql.values.Values;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.cdc.connectors.mysql.source.utils.RecordUtils;
import org.apache.flink.cdc.debezium.DebeziumDeserializationSchema;
import org.apache.flink.util.Collector;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;

/** Turns Debezium's events into upserts, deletes, heartbeats and messages for the cascades. */
final class ChangeDecoder implements DebeziumDeserializationSchema<Captured> {
  private final Selection.Spec spec;
  private transient Selection selection;
  private transient Map<String, ?> offset;
  private transient Captured place;
  private transient Map<TableId, Target> targets;

  /** {@code child} is the table's place in the snapshot's graph, or -1 if it is no child there. */
  private record Target(List<StreamRows> streams, int child) {}

  ChangeDecoder(Selection.Spec spec) {
    this.spec = spec;
  }

  @Override
  public TypeInformation<Captured> getProducedType() {
    return Captured.TYPE;
  }

  @Override
  public void deserialize(SourceRecord event, Collector<Captured> out) {
    if (RecordUtils.isHeartbeatEvent(event)) {
      out.collect(place(event));
      return;
    }
    if (RecordUtils.isSchemaChangeEvent(event)) {
      out.collect(new Captured(Captured.DEFINED, null));
      return;
    }
    // A change of the primary key comes as a delete and then a create.
    Envelope.Operation operation = Envelope.operationFor(event);
    boolean delete = operation == Envelope.Operation.DELETE;
    Struct image =
        ((Struct) event.value())
            .getStruct(delete ? Envelope.FieldName.BEFORE : Envelope.FieldName.AFTER);
    Captured at = operation == Envelope.Operation.READ ? new Captured(0, null) : place(event);
    long position = at.position();
    Function<String, Object> values =
        name -> {
          Object value = image.get(name);
          return value instanceof ByteBuffer bytes ? bytes.array() : value;
        };
    TableId id = RecordUtils.getTableId(event);
    if (id.equals(CascadeFeed.STUB.id())) {
      byte[] message = (byte[]) values.apply(CascadeFeed.COLUMN);
      out.collect(at.with(Captured.FOR_CASCADES, message));
      return;
    }
    if (targets == null) {
      selection = new Selection(spec);
      targets = new HashMap<>();
    }
    Target target = targets.computeIfAbsent(id, this::target);
    if (position == ProgressEntry.IN_SNAPSHOT && target.child >= 0) {
      Object[] row =
          selection.snapshotGraph().tables().get(target.child).columns().stream()
              .map(column -> Values.canonical(values.apply(column.name()), column.kind()))
              .toArray();
      out.collect(at.with(Captured.FOR_CASCADES, Message.read(target.child, row)));
    } else {
      for (StreamRows stream : target.streams) {
        long millis =
            stream.isTimed() && position != ProgressEntry.IN_SNAPSHOT
                ? RecordUtils.getMessageTimestamp(event)
                : StreamRows.UNTIMED;
        stream.put(values, delete, millis, (row, table) -> out.collect(at.with(table, row)));
      }
    }
  }

  /** The rows of a transaction share one offset. */
  private Captured place(SourceRecord event) {
    if (event.sourceOffset() != offset) {
      offset = event.sourceOffset();
      place = Captured.at(offset);
    }
    return place;
  }

  private Target target(TableId id) {
    TableName table = selection.canonical(DebeziumTableStub.name(id));
    CascadeGraph graph = selection.snapshotGraph();
    int child = graph.hasChild(table) ? graph.indexOf(table) : -1;
    return new Target(StreamRows.of(table, selection), child);
  }
}
