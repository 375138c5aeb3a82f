package io.hudijoin.expression;

import io.hudijoin.error.Cause;
import io.hudijoin.row.KeyOf;
import io.hudijoin.row.Rows;
import io.hudijoin.row.Schema;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;

/**
 * Takes a row through some steps and picks columns from it. A row that fails a filter becomes a
 * delete. A delete passes untouched by the steps, since it need hold no more than its key. Not
 * thread-safe.
 */
public final class Calculation implements Serializable {
  private final Schema input;
  private final List<Step> steps;
  private final int[] read;
  private final int[][] arguments;
  private final int[] picked;
  private final Rows inputRows;
  private final Rows outputRows;

  /** {@code picked} names a column of the input or of a step for each of the output's. */
  public Calculation(Schema input, List<Step> steps, List<String> picked, Schema output) {
    this.input = input;
    this.steps = List.copyOf(steps);
    inputRows = new Rows(input.columns());
    outputRows = new Rows(output.columns());
    List<String> names = new ArrayList<>(input.names());
    steps.forEach(step -> names.add(step.expression().result().name()));
    arguments =
        steps.stream()
            .map(step -> step.reads().stream().mapToInt(names::indexOf).toArray())
            .toArray(int[][]::new);
    this.picked = picked.stream().mapToInt(names::indexOf).toArray();
    read =
        Stream.concat(Stream.<int[]>of(this.picked), Stream.of(arguments))
            .flatMapToInt(IntStream::of)
            .filter(position -> position < input.columns().size())
            .distinct()
            .toArray();
  }

  /** Rows know their columns by position, so new names alone change nothing. */
  public boolean changesNothing() {
    return steps.isEmpty()
        && Arrays.equals(picked, IntStream.range(0, input.columns().size()).toArray());
  }

  public RowData apply(RowData row) {
    int width = input.columns().size();
    Object[] values = new Object[width + steps.size()];
    for (int position : read) {
      values[position] = inputRows.get(row, position);
    }
    boolean gone = Rows.isDelete(row);
    for (int step = 0; step < steps.size() && !gone; step++) {
      values[width + step] = evaluate(step, values, row);
      gone = steps.get(step).filters() && !Boolean.TRUE.equals(values[width + step]);
    }
    return outputRows.row(Rows.pick(values, picked), gone);
  }

  private Object evaluate(int step, Object[] values, RowData row) {
    Expression expression = steps.get(step).expression();
    try {
      return expression.formula().apply(Rows.pick(values, arguments[step]));
    } catch (Exception e) {
      String key = new KeyOf(input).shown(row);
      String found =
          "The expression \"%s\" fails on the row with the key [%s]: %s"
              .formatted(expression.text(), key, e instanceof Overflow ? e.getMessage() + "." : e);
      String widen = "CAST its numbers to a wider type, such as BIGINT or DECIMAL(38, 0), or ";
      String guard =
          "guard it with TRY_CAST, NULLIF, CASE or an earlier where(), or correct the row.";
      throw Cause.BAD_ROW.refusal(found, (e instanceof Overflow ? widen : "") + guard);
    }
  }
}
