package io.hudijoin.verify.batch;

import io.hudijoin.description.JobDescription.Join;
import io.hudijoin.expression.Expression;
import io.hudijoin.row.Column;
import io.hudijoin.row.Content;
import io.hudijoin.row.Kind;
import io.hudijoin.row.collation.Collation;
import io.hudijoin.verify.batch.Heading.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;

/** The columns of a join's result, and how each is filled. */
final class JoinColumns {

  final Heading heading;

  private final Join join;
  private final Heading left;
  private final Heading right;
  private final List<Field> fields = new ArrayList<>();
  private final List<BiFunction<Object[], Object[], Object>> values = new ArrayList<>();

  /** {@code paired} says that the result gets a key of its own. */
  JoinColumns(Join join, Heading left, Heading right, boolean paired) {
    this.join = join;
    this.left = left;
    this.right = right;
    for (Field field : left.fields()) {
      String name = field.name();
      if (merges(name) && join.how().equals("full")) {
        addEither(name);
      } else if (merges(name) && join.how().equals("right")) {
        addRight(name, name);
      } else if (!(paired && left.isPairKey(name))) {
        int position = left.position(name);
        fields.add(field);
        values.add((one, other) -> at(one, position));
      }
    }
    if (join.take() == null) {
      right.fields().stream()
          .map(Field::name)
          .filter(name -> !join.on().containsValue(name) && !right.isPairKey(name))
          .forEach(name -> take(name, name));
    } else {
      join.take().forEach(this::take);
    }
    List<Heading> sides = List.of(left, right);
    if (paired) {
      Field key = Field.of(new Column(Heading.PAIR_KEY, Kind.STRING, 0, 0, "binary"), List.of());
      fields.add(key);
      heading = Heading.of(fields, List.of(key), sides);
    } else {
      heading = new Heading(fields, left.key(), left.uniques(), Heading.unmirrored(sides));
    }
  }

  /** The collation under which two join columns are compared. Null unless they are text. */
  static String collation(Join join, Column left, Column right) {
    if (left.kind() != Kind.STRING || right.kind() != Kind.STRING) {
      return null;
    } else if (left.contains(Content.Type.DECIMAL) && right.contains(Content.Type.DECIMAL)) {
      return left.content().equals(right.content()) ? join.collate() : null;
    }
    return join.collate() != null
        ? join.collate()
        : Collation.between(left.collation(), right.collation()).orElseThrow();
  }

  /** Either row may be null. A key of its own is left for the caller to fill in, at the end. */
  Object[] row(Object[] leftRow, Object[] rightRow) {
    Object[] row = new Object[fields.size()];
    for (int i = 0; i < values.size(); i++) {
      row[i] = values.get(i).apply(leftRow, rightRow);
    }
    return row;
  }

  private boolean merges(String name) {
    return name.equals(join.on().get(name));
  }

  private void take(String as, String source) {
    String name = Objects.toString(join.prefix(), "") + as;
    if (!(name.equals(source) && merges(name))) {
      addRight(name, source);
    }
  }

  private void addRight(String name, String source) {
    int position = right.position(source);
    fields.add(right.field(source).named(name));
    values.add((one, other) -> at(other, position));
  }

  private void addEither(String name) {
    Column first = left.field(name).column();
    Column second = right.field(name).column();
    Column both = holdingBoth(first, second);
    Function<Object[], Object> either =
        Mapped.bind(Expression.coalesce(first, second, both), new int[] {0, 1});
    int leftAt = left.position(name);
    int rightAt = right.position(name);
    fields.add(Field.of(both, List.of()));
    values.add((one, other) -> either.apply(new Object[] {at(one, leftAt), at(other, rightAt)}));
  }

  private static Object at(Object[] row, int position) {
    return row == null ? null : row[position];
  }

  private Column holdingBoth(Column one, Column other) {
    if (one.kind() == Kind.DECIMAL || other.kind() == Kind.DECIMAL) {
      return decimalFor(one, other);
    }
    boolean alike = Objects.equals(one.collation(), other.collation());
    return new Column(
        one.name(),
        one.kind() == other.kind() ? one.kind() : Kind.BIGINT,
        0,
        0,
        alike ? one.collation() : collation(join, one, other),
        Objects.equals(one.content(), other.content()) ? one.content() : null);
  }

  /** The decimal that holds two exact numbers. */
  static Column decimalFor(Column one, Column other) {
    int scale = Math.max(one.scale(), other.scale());
    int digits = Math.max(one.wholeDigits(), other.wholeDigits());
    return new Column(one.name(), Kind.DECIMAL, digits + scale, scale, null);
  }
}
