package io.hudijoin.description;

import io.hudijoin.description.JobDescription.Input;
import java.util.List;
import java.util.function.UnaryOperator;

/** A stream without some of its columns. */
public record Drop(Input input, List<String> columns) implements Input {
  @Override
  public List<Input> inputs() {
    return List.of(input);
  }

  @Override
  public Input over(UnaryOperator<Input> change) {
    return new Drop(change.apply(input), columns);
  }
}
