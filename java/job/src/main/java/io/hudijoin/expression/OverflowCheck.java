package io.hudijoin.expression;

import java.io.Serializable;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

/** Tells from the operands of an operation, none of them NULL, whether its result fits its type. */
interface OverflowCheck extends Serializable {
  boolean passes(Object[] operands);

  /** An operation without limits. One that has a single operand gets it twice. */
  interface Exact extends BinaryOperator<BigDecimal>, Serializable {}

  static OverflowCheck of(Exact operation, List<LogicalType> types, TypeRange range) {
    LogicalType firstType = types.get(0);
    LogicalType lastType = types.get(types.size() - 1);
    return operands -> {
      BigDecimal first = range.number(operands[0], firstType);
      BigDecimal last = range.number(operands[operands.length - 1], lastType);
      return first != null && last != null && range.holds(operation.apply(first, last));
    };
  }

  /** Null if every value passes, or if Flink checks it, as it does with text. */
  static OverflowCheck ofCast(LogicalType from, LogicalType to) {
    TypeRange range = TypeRange.of(to);
    if (from.is(LogicalTypeFamily.NUMERIC) && range != null) {
      return range.holdsAll(TypeRange.of(from))
          ? null
          : of((value, same) -> value, List.of(from), range);
    }
    List<LogicalType> parts = from.getChildren();
    if (parts.size() != to.getChildren().size()) {
      return null;
    }
    List<OverflowCheck> checks = new ArrayList<>();
    for (int i = 0; i < parts.size(); i++) {
      OverflowCheck part = ofCast(parts.get(i), to.getChildren().get(i));
      if (part != null) {
        checks.add(inside(i, parts.get(i), part));
      }
    }
    return checks.isEmpty() ? null : values -> checks.stream().allMatch(one -> one.passes(values));
  }

  /** Applies a check to a field of a row, or to the elements, keys or values of a collection. */
  private static OverflowCheck inside(int part, LogicalType type, OverflowCheck check) {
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
    return ArrayUtils.contains(operands, null) || passes(operands);
  }
}
