package io.hudijoin.join.flink;

import io.hudijoin.aggregate.Aggregate;
import io.hudijoin.aggregate.Aggregate.Fold;
import io.hudijoin.aggregate.Cell;
import io.hudijoin.aggregate.Contribution;
import io.hudijoin.expression.AggregateCall;
import io.hudijoin.expression.AggregateCall.Order;
import io.hudijoin.operator.rules.Key;
import io.hudijoin.plan.Grouping;
import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import io.hudijoin.row.Rows;
import io.hudijoin.row.Schema;
import io.hudijoin.row.ZeroDate;
import io.hudijoin.row.collation.Collation;
import io.hudijoin.row.collation.TextOrder;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;

/**
 * Turns the input rows of a {@link Grouping} into their {@link Contribution}s, before the first
 * shuffle. The first slot has the group's key. Each call has one more, or else the whole row has
 * the second. Not thread-safe.
 */
final class GroupProjection implements Serializable {
  private static final byte[] NOTHING = {};

  private final Schema input;
  private final Schema result;
  private final List<String> by;
  private final String collate;
  private final List<Grouping.Call> calls;
  private final List<Order> firstBy;
  private final transient JoinKeys identity;
  private final transient Rows inputRows;
  private final transient Rows keyRows;
  private final transient SortKeys sortKeys = new SortKeys();
  private final transient List<Field> keyFields;
  private final transient List<Function<RowData, Cell>> slots = new ArrayList<>();
  private final transient List<Aggregate> aggregates = new ArrayList<>();

  GroupProjection(Grouping node) {
    this(
        node.input().schema(),
        node.schema(),
        node.by(),
        node.collate(),
        node.calls(),
        node.firstBy());
  }

  private GroupProjection(
      Schema input,
      Schema result,
      List<String> by,
      String collate,
      List<Grouping.Call> calls,
      List<Order> firstBy) {
    this.input = input;
    this.result = result;
    this.by = by;
    this.collate = collate;
    this.calls = calls;
    this.firstBy = firstBy;
    identity = JoinKeys.identity(input);
    inputRows = new Rows(input.columns());
    keyRows = new Rows(result.keeping(List.of()).columns());
    keyFields = by.stream().map(Field::new).toList();
    addKey();
    calls.forEach(this::addCall);
    if (!firstBy.isEmpty()) {
      addWholeRow();
    }
  }

  private Object readResolve() {
    return new GroupProjection(input, result, by, collate, calls, firstBy);
  }

  /** One for each slot. */
  List<Aggregate> aggregates() {
    return List.copyOf(aggregates);
  }

  Contribution contribution(RowData row) {
    if (Rows.isDelete(row)) {
      return Contribution.gone(identity.of(row));
    }
    keyFields.forEach(field -> field.putClass(row));
    Key group = new Key(sortKeys.take());
    Cell[] cells = new Cell[slots.size()];
    Arrays.setAll(cells, slot -> slots.get(slot).apply(row));
    return new Contribution(identity.of(row), group, cells);
  }

  private void addKey() {
    boolean speltAlike = keyFields.stream().allMatch(field -> field.collation == Collation.EXACT);
    Function<RowData, byte[]> rank =
        speltAlike ? row -> NOTHING : firstBy.isEmpty() ? this::spelling : rank(firstBy, true);
    aggregates.add(Aggregate.of(speltAlike ? Fold.SAME : Fold.FIRST));
    slots.add(
        row -> {
          Object[] key = new Object[keyFields.size()];
          Arrays.setAll(key, i -> keyFields.get(i).compared(row));
          return new Cell(rank.apply(row), keyRows.pack(key, false));
        });
  }

  private byte[] spelling(RowData row) {
    keyFields.forEach(field -> sortKeys.put(field.compared(row), TextOrder.BYTES, false, true));
    return sortKeys.take();
  }

  private void addWholeRow() {
    Function<RowData, byte[]> rank = rank(firstBy, true);
    List<String> others = result.names().stream().filter(name -> !by.contains(name)).toList();
    Rows rows = new Rows(others.stream().map(result::column).toList());
    int[] positions = input.positions(others);
    aggregates.add(Aggregate.of(Fold.FIRST));
    slots.add(row -> new Cell(rank.apply(row), rows.pack(inputRows.get(row, positions), false)));
  }

  private void addCall(Grouping.Call call) {
    AggregateCall written = call.written();
    Field argument = call.argument() == null ? null : new Field(call.argument());
    Field filter = call.filter() == null ? null : new Field(call.filter());
    Fold fold =
        switch (written.function()) {
          case COUNT -> Fold.COUNT;
          case SUM, AVG -> call.result().kind() == Kind.DOUBLE ? Fold.FLOAT_SUM : Fold.SUM;
          case MIN, MAX, ANY_VALUE -> Fold.FIRST;
          case ARRAY_AGG, LISTAGG -> Fold.LIST;
        };
    boolean distinct = written.distinct() && fold != Fold.FIRST;
    aggregates.add(
        new Aggregate(fold, distinct, AggregateCall.MOST_VALUES, AggregateCall.MOST_BYTES));
    Function<RowData, byte[]> rank = rank(call, argument);
    boolean asItIs = fold == Fold.LIST && !distinct;
    CellValues values = argument == null ? null : new CellValues(argument.column);
    slots.add(
        row -> {
          Object value =
              argument == null ? null : asItIs ? argument.get(row) : argument.compared(row);
          boolean counts = argument == null || value != null || written.keepsNulls();
          if (!counts || filter != null && !Boolean.TRUE.equals(filter.get(row))) {
            return null;
          }
          return new Cell(
              rank.apply(row), fold == Fold.COUNT ? NOTHING : values.bytes(value, fold));
        });
  }

  private Function<RowData, byte[]> rank(Grouping.Call call, Field argument) {
    AggregateCall written = call.written();
    return switch (written.function()) {
      case COUNT, SUM, AVG ->
          written.distinct() ? row -> argument.putClass(row).take() : row -> NOTHING;
      case MIN, MAX ->
          rank(
              List.of(
                  new Order(
                      call.argument(), written.function() == AggregateCall.Function.MAX, true)),
              false);
      case ANY_VALUE ->
          row -> sortKeys.put(argument.compared(row), TextOrder.BYTES, false, true).take();
      case ARRAY_AGG, LISTAGG -> rank(call.order(), !written.distinct());
    };
  }

  /**
   * {@code endsInKey} says that the order ends in the input's key. Keys that tie, as two can for a
   * moment, then go by their bytes.
   */
  private Function<RowData, byte[]> rank(List<Order> order, boolean endsInKey) {
    List<Field> fields = order.stream().map(each -> new Field(each.expression())).toList();
    int firstOfKey = fields.size() - (endsInKey ? input.key().size() : 0);
    return row -> {
      for (int i = 0; i < fields.size(); i++) {
        Field field = fields.get(i);
        sortKeys.put(
            field.compared(row), field.order, order.get(i).descending(), order.get(i).nullsFirst());
      }
      for (int i = firstOfKey; i < fields.size(); i++) {
        Field field = fields.get(i);
        if (field.order != TextOrder.BYTES) {
          sortKeys.put(field.get(row), TextOrder.BYTES, order.get(i).descending(), true);
        }
      }
      return sortKeys.take();
    };
  }

  /** A column of the input. */
  private final class Field {
    private final Column column;
    private final int position;
    private final Collation collation;
    private final TextOrder order;

    /** The planner refuses a collation that is not known, wherever it decides more than a tie. */
    Field(String name) {
      column = Grouping.compared(input.column(name), collate);
      position = input.names().indexOf(name);
      collation = Collation.named(column.collation()).orElse(Collation.EXACT);
      order = TextOrder.named(column.collation()).orElse(TextOrder.BYTES);
    }

    Object get(RowData row) {
      return ZeroDate.toNull(inputRows.get(row, position), column);
    }

    /** Numbers that are equal are then spelt alike. */
    Object compared(RowData row) {
      Object value = get(row);
      if (value instanceof Float number) {
        return number + 0.0f;
      }
      return value instanceof Double number ? (Object) (number + 0.0) : value;
    }

    /** Puts what is the same for all values that are equal to the row's. */
    SortKeys putClass(RowData row) {
      Object value = compared(row);
      return sortKeys.put(
          value instanceof StringData text ? collation.weigh(text.toBytes()) : value,
          null,
          false,
          true);
    }
  }
}
