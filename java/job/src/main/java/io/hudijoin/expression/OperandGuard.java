package io.hudijoin.expression;

import java.util.List;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.inference.InputTypeStrategies;
import org.apache.flink.table.types.inference.TypeInference;
import org.apache.flink.table.types.inference.TypeStrategies;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.utils.DataTypeUtils;

/**
 * A SQL function that stands in the place of one operand. It takes all operands, and gives that one
 * back if the operation's result will fit. So Flink still computes each value, in the same type.
 */
public final class OperandGuard extends ScalarFunction {
  private final List<LogicalType> types;
  private final int place;
  private final OverflowCheck check;
  private final String complaint;

  /** With a null complaint, it gives NULL where it would fail. */
  OperandGuard(List<LogicalType> types, int place, OverflowCheck check, String complaint) {
    this.types = types;
    this.place = place;
    this.check = check;
    this.complaint = complaint;
  }

  /** Flink's generated code calls it. */
  public Object eval(Object... operands) {
    if (check.passesUnlessNull(operands)) {
      return operands[place];
    } else if (complaint == null) {
      return null;
    }
    throw new Overflow(complaint);
  }

  @Override
  public TypeInference getTypeInference(DataTypeFactory factory) {
    DataType[] internal =
        types.stream()
            .map(type -> DataTypeUtils.toInternalDataType(type.copy(true)))
            .toArray(DataType[]::new);
    return TypeInference.newBuilder()
        .inputTypeStrategy(InputTypeStrategies.explicitSequence(internal))
        .outputTypeStrategy(TypeStrategies.explicit(internal[place]))
        .build();
  }
}
