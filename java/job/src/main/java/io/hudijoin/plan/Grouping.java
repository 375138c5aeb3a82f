package io.hudijoin.plan;

import io.hudijoin.expression.AggregateCall;
import io.hudijoin.expression.AggregateCall.Order;
import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import io.hudijoin.row.Schema;
import java.io.Serializable;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * One row for each group of its input's rows. Its key is the group's columns.
 *
 * @param by the input's columns that the key's are
 * @param collate takes the place of the collation of all text that is compared, or is null
 * @param calls what the other columns are, in their order
 * @param firstBy empty unless the result is each group's first row in this order. It then has no
 *     calls, and its columns have the names of the input's
 */
public record Grouping(
    String id,
    Node input,
    List<String> by,
    String collate,
    List<Call> calls,
    List<Order> firstBy,
    Schema schema)
    implements Node.Joined {
  /**
   * An aggregate call, in terms of the input's columns.
   *
   * @param argument null for a count of rows
   * @param filter null, or a column that is TRUE in the rows that count
   * @param order empty unless it is a list. It tells all the list's values apart
   */
  public record Call(
      AggregateCall written, String argument, String filter, List<Order> order, Column result)
      implements Serializable {
    Stream<String> reads() {
      return Stream.concat(Stream.of(argument, filter), order.stream().map(Order::expression))
          .filter(Objects::nonNull);
    }
  }

  /** The input's columns that it needs, each with the collation under which it is compared. */
  public List<Column> reads() {
    Set<String> names = new HashSet<>(by);
    calls.forEach(call -> call.reads().forEach(names::add));
    firstBy.forEach(order -> names.add(order.expression()));
    names.addAll(schema.names());
    return input.schema().columns().stream()
        .filter(column -> names.contains(column.name()))
        .map(column -> compared(column, collate))
        .toList();
  }

  public static Column compared(Column column, String collate) {
    return collate != null && column.kind() == Kind.STRING ? column.collated(collate) : column;
  }

  public Grouping with(Node newInput, List<Call> newCalls, Schema newSchema) {
    return new Grouping(id, newInput, by, collate, newCalls, firstBy, newSchema);
  }

  @Override
  public List<Node> inputs() {
    return List.of(input);
  }

  @Override
  public <R> R accept(Visitor<R> visitor) {
    return visitor.grouping(this);
  }
}
