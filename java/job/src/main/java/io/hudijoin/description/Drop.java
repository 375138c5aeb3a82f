package io.hudijoin.description;

import io.hudijoin.description.JobDescription.Input;
import io.hudijoin.description.JobDescription.Unary;
import java.util.List;
import java.util.function.UnaryOperator;

/** A stream without some of its columns. */
public record Drop(Input input, List<String> columns) implements Unary {

  @Override
  public Input over(UnaryOperator<Input> change) {
    return new Drop(change.apply(input), columns);
  }
}
