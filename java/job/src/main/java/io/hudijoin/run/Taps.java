package io.hudijoin.run;

import io.hudijoin.hudi.RecordKeys.Place;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Plan;
import io.hudijoin.row.Rows;
import io.hudijoin.sink.Placed;
import io.hudijoin.verify.Sites;
import io.hudijoin.verify.tap.Tap;
import java.nio.file.Path;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.RowData;

/** Fits the operators through which verify watches and mends a job to that job's streams. */
record Taps(Path home) {
  DataStream<RowData> behind(Node scan, DataStream<RowData> rows) {
    return Tap.on(rows, home, Sites.of((Node.Scan) scan), new Bare());
  }

  DataStream<Placed> aheadOf(Plan.Table table, DataStream<Placed> changes) {
    return Tap.on(changes, home, Sites.of(table), new WithPlace());
  }

  private record Bare() implements Tap.Carrier<RowData> {
    @Override
    public byte[] unwrap(RowData change) {
      return Rows.bytes(change);
    }

    @Override
    public RowData wrap(RowData row, Place place) {
      return row;
    }
  }

  private record WithPlace() implements Tap.Carrier<Placed> {
    @Override
    public byte[] unwrap(Placed change) {
      return change.row();
    }

    @Override
    public Placed wrap(RowData row, Place place) {
      return new Placed(place, Rows.bytes(row));
    }
  }
}
