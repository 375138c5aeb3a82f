package io.hudijoin.verify.batch;

import io.hudijoin.row.Column;
import io.hudijoin.row.Schema;
import java.util.List;

/**
 * The columns of a relation. Keys are lists of origins, which last through renaming.
 *
 * @param uniques other lists of origins in which no two rows agree
 */
record Heading(List<Field> fields, List<Object> key, List<List<Object>> uniques) {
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

  static Heading of(Schema schema) {
    Heading bare =
        new Heading(schema.columns().stream().map(Field::fresh).toList(), List.of(), List.of());
    return new Heading(
        bare.fields,
        bare.origins(schema.key()),
        schema.uniques().stream().map(bare::origins).toList());
  }

  List<Column> columns() {
    return fields.stream().map(Field::column).toList();
  }

  List<Column> columns(List<String> names) {
    return names.stream().map(name -> field(name).column()).toList();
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

  private List<Object> origins(List<String> names) {
    return names.stream().map(name -> field(name).origin).toList();
  }
}
