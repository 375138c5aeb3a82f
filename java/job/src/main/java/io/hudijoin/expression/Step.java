package io.hudijoin.expression;

import io.hudijoin.row.Column;
import java.io.Serializable;
import java.util.List;

/** An expression that adds its column to a row, or that deletes the row unless it is TRUE. */
public record Step(Expression expression, boolean filters) implements Serializable {
  public List<String> reads() {
    return expression.reads().stream().map(Column::name).toList();
  }
}
