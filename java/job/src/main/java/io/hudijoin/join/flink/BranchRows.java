package io.hudijoin.join.flink;

import io.hudijoin.expression.Expression;
import io.hudijoin.plan.UnionAll;
import io.hudijoin.row.Column;
import io.hudijoin.row.Rows;
import io.hudijoin.row.Schema;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;

/** Turns the changes of one branch into those of its union. */
final class BranchRows implements Serializable {
  private final String name;
  private final List<Column> columns;
  private final int[] positions;
  private final Rows input;
  private final Rows output;

  BranchRows(UnionAll.Branch branch, Schema union) {
    Schema own = branch.input().schema();
    name = branch.name();
    columns = union.columns();
    positions = own.positions(List.copyOf(branch.columns().values()));
    input = new Rows(own.columns());
    output = new Rows(columns);
  }

  RowData row(RowData change) {
    Object[] values = new Object[columns.size()];
    values[0] = StringData.fromString(name);
    for (int i = 1; i < values.length; i++) {
      values[i] = Expression.widen(input.get(change, positions[i - 1]), columns.get(i));
    }
    return output.row(values, Rows.isDelete(change));
  }
}
