package io.hudijoin.description;

import io.hudijoin.description.JobDescription.Input;
import io.hudijoin.description.JobDescription.Select;
import io.hudijoin.description.JobDescription.Unary;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * One row for each group of a stream's rows that agree in some columns. Those are its key and its
 * first columns. Text agrees under its collation, and the row shows the spelling whose bytes are
 * least, column by column. NULL is a group, a zero date counts as NULL, and -0.0 as 0.0.
 *
 * @param columns each a name, and an {@code AggregateText} over the group
 * @param collate takes the place of the collation of all text that is compared, or is null
 */
public record Group(Input input, List<String> by, List<Select.Item> columns, String collate)
    implements Unary {

  @Override
  public Input over(UnaryOperator<Input> change) {
    return new Group(change.apply(input), by, columns, collate);
  }
}
