package io.hudijoin.topology;

import io.hudijoin.hudi.rows.RecordKeys.Place;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Plan;
import io.hudijoin.row.Rows;
import io.hudijoin.sink.hudi.BucketedChange;
import io.hudijoin.storage.Location;
import io.hudijoin.verify.Sites;
import io.hudijoin.verify.tap.Tap;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.table.data.RowData;

/** Fits the operators through which verify watches and mends a job to that job's streams. */
record Taps(Location home, List<SingleOutputStreamOperator<?>> ofTables) {
  Taps(Location home) {
    this(home, new ArrayList<>());
  }

  DataStream<RowData> behind(Node scan, DataStream<RowData> rows) {
    return Tap.on(rows, home, Sites.of((Node.Scan) scan), new Bare());
  }

  DataStream<BucketedChange> aheadOf(Plan.Table table, DataStream<BucketedChange> changes) {
    SingleOutputStreamOperator<BucketedChange> tap =
        Tap.on(changes, home, Sites.of(table), new WithPlace());
    ofTables.add(tap);
    return tap;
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

  private record WithPlace() implements Tap.Carrier<BucketedChange> {
    @Override
    public byte[] unwrap(BucketedChange change) {
      return change.row();
    }

    @Override
    public BucketedChange wrap(RowData row, Place place) {
      return new BucketedChange(place, Rows.bytes(row));
    }
  }
}
