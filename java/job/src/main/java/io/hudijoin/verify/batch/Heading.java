package io.hudijoin.verify.batch;

import io.hudijoin.row.Column;
import io.hudijoin.row.Schema;
import io.hudijoin.verify.copy.Copy;
import io.hudijoin.verify.copy.Packer;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * What is known of a relation without its rows. Keys are lists of origins, which last through
 * renaming.
 *
 * @param uniques other lists of origins in which no two rows agree
 * @param unmirrored the sources of which the job can miss a change, with no mirror to show which
 */
record Heading(
    List<Field> fields, List<Object> key, List<List<Object>> uniques, List<Copy> unmirrored) {
  static final String PAIR_KEY = "_key";

  /**
   * Two fields have one origin if they are names for the same value.
   *
   * @param known false if it is made from one of a {@link Copy}'s unknown columns
   */
  record Field(Column column, Object origin, boolean known) {
    /** A value of its own, which is made from others. */
    static Field of(Column column, List<Field> from) {
      return new Field(column, new Object(), from.stream().allMatch(Field::known));
    }

    /** Called for each field that decides which rows there are. */
    Field requireKnown() {
      if (!known) {
        throw new Query.Undecidable();
      }
      return this;
    }

    Field as(Column other) {
      return new Field(other, origin, known);
    }

    String name() {
      return column.name();
    }

    Field named(String name) {
      return as(column.named(name));
    }
  }

  static Heading of(Copy source) {
    Schema schema = source.schema();
    List<Field> fields =
        schema.columns().stream()
            .map(
                column ->
                    new Field(column, new Object(), !source.unknown().contains(column.name())))
            .toList();
    Function<List<String>, List<Object>> origins =
        names -> IntStream.of(schema.positions(names)).mapToObj(i -> fields.get(i).origin).toList();
    List<List<Object>> uniques = schema.uniques().stream().map(origins).toList();
    List<Copy> unmirrored = source.hidesLosses() ? List.of(source) : List.of();
    return new Heading(fields, origins.apply(schema.key()), uniques, unmirrored);
  }

  /** Of rows that are made from those of other relations, and have a key of their own. */
  static Heading of(List<Field> fields, List<Field> key, List<Heading> inputs) {
    return new Heading(
        fields, key.stream().map(Field::origin).toList(), List.of(), unmirrored(inputs));
  }

  static List<Copy> unmirrored(List<Heading> inputs) {
    return inputs.stream().flatMap(input -> input.unmirrored.stream()).toList();
  }

  /** Whether the job could still hold a row that is gone, and no mirror would show it. */
  boolean hidesLosses() {
    return !unmirrored.isEmpty();
  }

  /** The same rows in other columns, which include the key. */
  Heading with(List<Field> others) {
    return new Heading(others, key, uniques, unmirrored);
  }

  /** Whether a name is that of a key which {@link Pairs} made, and which is still in the key. */
  boolean isPairKey(String name) {
    return name.equals(PAIR_KEY) && key.contains(field(name).origin);
  }

  List<Column> columns() {
    return fields.stream().map(Field::column).toList();
  }

  /** -1 if there is no such column. */
  int position(String name) {
    return fields.stream().map(Field::name).toList().indexOf(name);
  }

  Field field(String name) {
    return fields.get(position(name));
  }

  int[] positions(List<String> names) {
    return names.stream().mapToInt(this::position).toArray();
  }

  int[] keyPositions() {
    return key.stream().mapToInt(fields.stream().map(Field::origin).toList()::indexOf).toArray();
  }

  List<Field> keyFields() {
    return IntStream.of(keyPositions()).mapToObj(fields::get).toList();
  }

  Packer packer() {
    return new Packer(columns(), keyPositions());
  }
}
