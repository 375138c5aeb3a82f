package io.hudijoin.verify.batch;

import io.hudijoin.row.Column;
import io.hudijoin.row.Schema;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * What is known of a relation without its rows. Keys are lists of origins, which last through
 * renaming.
 *
 * @param uniques other lists of origins in which no two rows agree
 * @param hidesLosses whether the job could still hold a row that is gone, and no mirror would show
 *     it
 */
record Heading(
    List<Field> fields, List<Object> key, List<List<Object>> uniques, boolean hidesLosses) {
  /** Two fields have one origin if they are names for the same value. */
  record Field(Column column, Object origin) {
    static Field fresh(Column column) {
      return new Field(column, new Object());
    }

    String name() {
      return column.name();
    }

    Field named(String name) {
      return new Field(column.named(name), origin);
    }
  }

  static Heading of(Copy source) {
    Schema schema = source.schema();
    List<Field> fields = schema.columns().stream().map(Field::fresh).toList();
    Function<List<String>, List<Object>> origins =
        names -> IntStream.of(schema.positions(names)).mapToObj(i -> fields.get(i).origin).toList();
    List<List<Object>> uniques = schema.uniques().stream().map(origins).toList();
    return new Heading(fields, origins.apply(schema.key()), uniques, source.hidesLosses());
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

  Packer packer() {
    return new Packer(columns(), keyPositions());
  }
}
