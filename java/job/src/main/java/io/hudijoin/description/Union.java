package io.hudijoin.description;

import io.hudijoin.description.JobDescription.Input;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * The rows of streams that have the same names for their columns and keys. The columns are in the
 * order of the first, and exact numbers get a type that holds all. Text of different collations has
 * the one that MySQL would compare it under, or none if it is in the key.
 *
 * @param column holds the name of a row's branch. It is the first column, and first in the key
 */
public record Union(String column, Map<String, Input> branches) implements Input {
  @Override
  public List<Input> inputs() {
    return List.copyOf(branches.values());
  }

  @Override
  public Input over(UnaryOperator<Input> change) {
    Map<String, Input> changed = new LinkedHashMap<>(branches);
    changed.replaceAll((name, input) -> change.apply(input));
    return new Union(column, changed);
  }
}
