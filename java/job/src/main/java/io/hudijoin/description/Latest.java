package io.hudijoin.description;

import io.hudijoin.description.JobDescription.Input;
import io.hudijoin.description.JobDescription.Unary;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Of each {@link Group} of a stream's rows, the first in some order. It has the stream's columns,
 * less a pair's _key, and the group's columns as its key, spelt as that row spells them.
 *
 * @param orderBy NULL is least. Ties go by the stream's key, in the direction of the last column
 * @param descending for each of those columns
 * @param collate as in a group
 */
public record Latest(
    Input input, List<String> by, List<String> orderBy, List<Boolean> descending, String collate)
    implements Unary {

  @Override
  public Input over(UnaryOperator<Input> change) {
    return new Latest(change.apply(input), by, orderBy, descending, collate);
  }
}
