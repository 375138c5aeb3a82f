package io.hudijoin.verify.batch;

import io.hudijoin.description.Group;
import io.hudijoin.description.Latest;
import io.hudijoin.expression.AggregateCall;
import io.hudijoin.expression.AggregateText;
import io.hudijoin.expression.Expression;
import io.hudijoin.verify.batch.Heading.Field;
import io.hudijoin.verify.batch.Mapped.Value;
import io.hudijoin.verify.copy.KeySpelling;
import io.hudijoin.verify.copy.Packer;
import io.hudijoin.verify.copy.Scratch.Space;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;

/**
 * A group_by or a latest: one row for each group of a relation's rows. The rows are sorted into
 * their groups on disk, and each group then streams through a {@link Fold}.
 */
final class Grouped implements BatchRelation {
  /** Takes rows one at a time, and keeps only a bounded part of them. */
  interface Fold<T> {
    void add(Object[] row);

    T result();

    default <R> Fold<R> andThen(Function<T, R> finish) {
      return of(this::add, () -> finish.apply(result()));
    }

    static <T> Fold<T> of(Consumer<Object[]> add, Supplier<T> result) {
      return new Fold<>() {
        @Override
        public void add(Object[] row) {
          add.accept(row);
        }

        @Override
        public T result() {
          return result.get();
        }
      };
    }
  }

  /** Tells whether some values are new to one group. */
  interface Seen {
    boolean add(Object... values);
  }

  private static final byte[] NO = {};
  private static final byte[] YES = {1};

  private final BatchRelation input;
  private final List<Compared> by;
  private final Heading heading;
  private final Function<Seen, Fold<Object[]>> folds;
  private final Supplier<Space> spaces;
  private final Packer packer;
  private Space members;
  private Space traced;

  private Grouped(
      BatchRelation input,
      List<Compared> by,
      Heading heading,
      Function<Seen, Fold<Object[]>> folds,
      Supplier<Space> spaces) {
    this.input = input;
    this.by = by;
    this.heading = heading;
    this.folds = folds;
    this.spaces = spaces;
    packer = input.heading().packer();
  }

  static BatchRelation latest(BatchRelation input, Latest latest, Supplier<Space> spaces) {
    Heading from = input.heading();
    List<Compared> by = by(from, from.positions(latest.by()), latest.collate());
    Ranking ranking = new Ranking();
    boolean descending = false;
    for (int i = 0; i < latest.orderBy().size(); i++) {
      int position = from.position(latest.orderBy().get(i));
      from.fields().get(position).requireKnown();
      descending = latest.descending().get(i);
      ranking.then(Compared.of(from, position, latest.collate()), descending, !descending);
    }
    ranking.thenByKey(from, latest.collate(), descending);

    List<Field> key = latest.by().stream().map(from::field).toList();
    List<Value> values = new ArrayList<>();
    for (Field field : from.fields()) {
      int position = from.position(field.name());
      if (key.stream().anyMatch(each -> each.origin() == field.origin())) {
        Compared column = Compared.of(from, position, latest.collate());
        values.add(new Value(field.as(column.column().nullable(true)), column::value));
      } else if (!from.isPairKey(field.name())) {
        values.add(Value.at(from, position));
      }
    }
    Heading heading = Heading.of(values.stream().map(Value::field).toList(), key, List.of(from));
    Function<Object[], Object[]> shown =
        row -> values.stream().map(value -> value.of().apply(row)).toArray();
    return new Grouped(input, by, heading, seen -> ranking.first().andThen(shown), spaces);
  }

  static BatchRelation aggregate(
      BatchRelation input, Group group, Expression.Compiler compiler, Supplier<Space> spaces) {
    Heading from = input.heading();
    List<AggregateText> texts =
        group.columns().stream().map(item -> AggregateText.parse(item.expression())).toList();
    Map<String, AggregateCall> calls = new LinkedHashMap<>();
    texts.forEach(
        text -> text.calls().values().forEach(call -> calls.putIfAbsent(call.text(), call)));

    // Only what the calls take is sorted. Each such column is named by its text.
    List<Value> taken = new ArrayList<>();
    group.by().forEach(name -> taken.add(Value.at(from, from.position(name)).named("")));
    calls.values().stream()
        .flatMap(Aggregate::reads)
        .distinct()
        .forEach(text -> taken.add(Value.of(from, text, compiler).named(text)));
    BatchRelation rows = Mapped.of(input, taken);
    int[] positions = IntStream.range(0, group.by().size()).toArray();
    List<Compared> by = by(rows.heading(), positions, group.collate());
    List<Aggregate> aggregates =
        calls.values().stream()
            .map(call -> new Aggregate(call, rows.heading(), group.collate()))
            .toList();

    List<Field> key =
        IntStream.of(positions)
            .mapToObj(
                i ->
                    Field.of(by.get(i).column().named(group.by().get(i)).nullable(true), List.of()))
            .toList();
    Heading heading =
        Heading.of(
            Stream.concat(key.stream(), aggregates.stream().map(Aggregate::field)).toList(),
            key,
            List.of(from));
    Ranking spelling = new Ranking().thenAsSpelt(positions, false);
    Function<Seen, Fold<Object[]>> folds =
        seen -> {
          Fold<Object[]> least = spelling.first();
          List<Fold<Object>> parts = aggregates.stream().map(each -> each.fold(seen)).toList();
          return Fold.of(
              row -> {
                least.add(by.stream().map(column -> column.value(row)).toArray());
                parts.forEach(part -> part.add(row));
              },
              () ->
                  Stream.concat(Stream.of(least.result()), parts.stream().map(Fold::result))
                      .toArray());
        };

    List<Value> shown = new ArrayList<>();
    IntStream.of(positions).forEach(i -> shown.add(Value.at(heading, i)));
    for (int i = 0; i < texts.size(); i++) {
      Value value = rest(texts.get(i), heading, List.copyOf(calls.keySet()), compiler);
      shown.add(value.named(group.columns().get(i).name()));
    }
    return Mapped.of(new Grouped(rows, by, heading, folds, spaces), shown);
  }

  /** {@code groups} has the key, and then a column for each of the {@code calls}. */
  private static Value rest(
      AggregateText text, Heading groups, List<String> calls, Expression.Compiler compiler) {
    List<Field> fields = new ArrayList<>(groups.keyFields());
    List<Integer> positions = new ArrayList<>(IntStream.of(groups.keyPositions()).boxed().toList());
    text.calls()
        .forEach(
            (name, call) -> {
              int position = groups.key().size() + calls.indexOf(call.text());
              fields.add(groups.fields().get(position).named(name));
              positions.add(position);
            });
    Value value = Value.of(groups.with(fields), text.rest(), compiler);
    return new Value(
        value.field(), row -> value.of().apply(positions.stream().map(i -> row[i]).toArray()));
  }

  private static List<Compared> by(Heading heading, int[] positions, String collate) {
    IntStream.of(positions).forEach(position -> heading.fields().get(position).requireKnown());
    return IntStream.of(positions).mapToObj(i -> Compared.of(heading, i, collate)).toList();
  }

  @Override
  public Heading heading() {
    return heading;
  }

  @Override
  public void forEach(Consumer<Object[]> action) {
    try (Space seen = spaces.get()) {
      Walk walk = new Walk(action, seen);
      members().forEach(walk::next);
      walk.endGroup();
    }
  }

  /**
   * A row that has left the group with no trace in the binlog is in the job's group still. It may
   * be any row of the sources, or none that they have now.
   */
  @Override
  public boolean trace(byte[] key, boolean filtered, Query.Blame blame) {
    Object[] row = heading.packer().keyRow(key);
    if (row == null) {
      return true;
    }
    Object[] member = new Object[input.heading().fields().size()];
    int[] positions = heading.keyPositions();
    IntStream.range(0, by.size()).forEach(i -> member[by.get(i).position()] = row[positions[i]]);
    byte[] group = group(member);
    traced = traced == null ? spaces.get() : traced;
    if (traced.get(group) == null) {
      heading.unmirrored().forEach(blame::anyRow);
      boolean[] whole = {!heading.hidesLosses()};
      members()
          .forEach(
              group,
              (both, any) ->
                  whole[0] &=
                      input.trace(
                          Arrays.copyOfRange(both, group.length, both.length), true, blame));
      traced.put(group, whole[0] ? YES : NO);
    }
    return Arrays.equals(traced.get(group), YES);
  }

  private byte[] group(Object[] row) {
    return KeySpelling.of(by.stream().map(column -> column.identity(row)).toArray());
  }

  /** The input's rows by their groups, and then by their keys. */
  private Space members() {
    if (members == null) {
      members = spaces.get();
      input.forEach(
          row -> members.put(ArrayUtils.addAll(group(row), packer.key(row)), packer.pack(row)));
    }
    return members;
  }

  /** One pass over the members. */
  private final class Walk implements Seen {
    private final Consumer<Object[]> action;
    private final Space seen;
    private byte[] group;
    private Fold<Object[]> fold;

    Walk(Consumer<Object[]> action, Space seen) {
      this.action = action;
      this.seen = seen;
    }

    void next(byte[] key, byte[] packed) {
      Object[] row = packer.unpack(packed);
      if (fold == null || Arrays.mismatch(group, key) < group.length) {
        endGroup();
        group = group(row);
        fold = folds.apply(this);
      }
      fold.add(row);
    }

    void endGroup() {
      if (fold != null) {
        action.accept(fold.result());
      }
    }

    @Override
    public boolean add(Object... values) {
      byte[] key = ArrayUtils.addAll(group, KeySpelling.of(values));
      boolean isNew = seen.get(key) == null;
      if (isNew) {
        seen.put(key, YES);
      }
      return isNew;
    }
  }
}
