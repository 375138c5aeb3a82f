package io.hudijoin.join.flink;

import io.hudijoin.join.Assembler;
import io.hudijoin.join.Assembly;
import io.hudijoin.join.Driving;
import io.hudijoin.join.Reply;
import io.hudijoin.join.Shape;
import io.hudijoin.row.Column;
import io.hudijoin.row.Rows;
import java.util.List;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.Collector;

/** Adapts the {@link Assembler} to Flink's state, and lays its output out as wide rows. */
final class AssemblerFunction extends FoldingFunction<Driving, Reply, RowData>
    implements Assembler.Output {
  private static final long serialVersionUID = 1L;

  private final Shape shape;
  private final List<Column> driving;
  private final List<List<Column>> taken;
  private final List<Column> wide;
  private transient Rows drivingRows;
  private transient List<Rows> takenRows;
  private transient Rows wideRows;
  private transient Assembler assembler;

  AssemblerFunction(
      Shape shape, List<Column> driving, List<List<Column>> taken, List<Column> wide) {
    this.shape = shape;
    this.driving = driving;
    this.taken = taken;
    this.wide = wide;
  }

  @Override
  public void open(OpenContext context) {
    drivingRows = new Rows(driving);
    takenRows = taken.stream().map(Rows::new).toList();
    wideRows = new Rows(wide);
    ValueState<Assembly> assemblies =
        getRuntimeContext().getState(new ValueStateDescriptor<>("assemblies", JoinTypes.ASSEMBLY));
    assembler = new Assembler(shape, task().store(assemblies), this, task());
  }

  @Override
  public void processElement1(Driving change, Context context, Collector<RowData> out) {
    assembler.accept(change);
  }

  @Override
  public void processElement2(Reply reply, Context context, Collector<RowData> out) {
    assembler.accept(reply);
  }

  @Override
  void beforeBarrier() {
    assembler.barrier();
  }

  @Override
  public void upsert(byte[] row, byte[][] partners) {
    Object[] values = new Object[wide.size()];
    int next = drivingRows.unpack(row, values, 0);
    for (int slot = 0; slot < partners.length; slot++) {
      next = takenRows.get(slot).unpack(partners[slot], values, next);
    }
    task().emit(wideRows.row(values, false));
  }

  @Override
  public void delete(byte[] row) {
    Object[] values = new Object[wide.size()];
    drivingRows.unpack(row, values, 0);
    task().emit(wideRows.row(values, true));
  }
}
