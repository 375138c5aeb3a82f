package io.hudijoin.calc;

import java.io.Serializable;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

/** Tells from the operands of an operation, none of them NULL, whether its result fits its type. */
interface Check extends Serializable {
  boolean passes(Object[] operands);

  /** An operation without limits. One that has a single operand gets it twice. */
  interface Exact extends BinaryOperator<BigDecimal>, Serializable {}

  static Check of(Exact operation, List<LogicalType> types, Range range) {
    LogicalType firstType = types.get(0);
    LogicalType lastType = types.get(types.size() - 1);
    return operands -> {
      BigDecimal first = range.number(operands[0], firstType);
      BigDecimal last = range.number(operands[operands.length - 1], lastType);
      return first != null && last != null && range.holds(operation.apply(first, last));
    };
  }

  /** Null if every value passes, or if Flink checks it, as it does with text. */
  static Check ofCast(LogicalType from, LogicalType to) {
    Range range = Range.of(to);
    if (from.is(LogicalTypeFamily.NUMERIC) && range != null) {
      return range.holdsAll(Range.of(from))
          ? null
          : of((value, same) -> value, List.of(from), range);
    }
    List<LogicalType> parts = from.getChildren();
    if (parts.size() != to.getChildren().size()) {
      return null;
    }
    Check all = null;
    for (int i = 0; i < parts.size(); i++) {
      Check part = ofCast(parts.get(i), to.getChildren().get(i));
      if (part != null) {
        Check earlier = all;
        Check next = inside(i, parts.get(i), part);
        all =
            earlier == null ? next : operands -> earlier.passes(operands) && next.passes(operands);
      }
    }
    return all;
  }

  /** Applies a check to a field of a row, or to the elements, keys or values of a collection. */
  private static Check inside(int part, LogicalType type, Check check) {
    RowData.FieldGetter field = RowData.createFieldGetter(type, part);
    ArrayData.ElementGetter element = ArrayData.createElementGetter(type);
    return operands -> {
      if (operands[0] instanceof RowData row) {
        return check.passesUnlessNull(field.getFieldOrNull(row));
      }
      ArrayData array =
          operands[0] instanceof MapData map
              ? part == 0 ? map.keyArray() : map.valueArray()
              : (ArrayData) operands[0];
      return IntStream.range(0, array.size())
          .allMatch(i -> check.passesUnlessNull(element.getElementOrNull(array, i)));
    };
  }

  default boolean passesUnlessNull(Object... operands) {
    for (Object operand : operands) {
      if (operand == null) {
        return true;
      }
    }
    return passes(operands);
  }
}
