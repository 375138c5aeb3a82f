package io.hudijoin.verify.batch;

import io.hudijoin.expression.Expression;
import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import io.hudijoin.row.Rows;
import io.hudijoin.row.collation.Collation;
import io.hudijoin.verify.batch.Heading.Field;
import io.hudijoin.verify.copy.KeySpelling;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.flink.table.data.StringData;

/** A union. The first column holds the name of a row's branch. */
record Branches(Map<String, BatchRelation> inputs, Heading heading) implements BatchRelation {
  static Branches of(String column, Map<String, BatchRelation> inputs) {
    List<Heading> all = inputs.values().stream().map(BatchRelation::heading).toList();
    List<String> keyNames = keyNames(all.get(0));
    List<Field> fields = new ArrayList<>();
    fields.add(Field.of(new Column(column, Kind.STRING, 0, 0, "binary"), List.of()));
    for (Field first : all.get(0).fields()) {
      List<Field> namesakes = all.stream().map(each -> each.field(first.name())).toList();
      Column common = first.column();
      for (Field next : namesakes.subList(1, namesakes.size())) {
        common = holdingBoth(common, next.column(), keyNames.contains(first.name()));
      }
      fields.add(Field.of(common, namesakes));
    }
    List<Field> key = new ArrayList<>(fields.subList(0, 1));
    keyNames.forEach(name -> key.add(fields.get(1 + all.get(0).position(name))));
    return new Branches(inputs, Heading.of(fields, key, all));
  }

  private static List<String> keyNames(Heading branch) {
    return branch.keyFields().stream().map(Field::name).toList();
  }

  private static Column holdingBoth(Column one, Column other, boolean inKey) {
    Column both;
    if (one.kind() == Kind.DECIMAL || other.kind() == Kind.DECIMAL) {
      both = JoinColumns.decimalFor(one, other);
    } else if (one.kind() != other.kind()) {
      both = Column.of(one.name(), Kind.BIGINT);
    } else if (Objects.equals(one.collation(), other.collation())) {
      both = one;
    } else if (inKey) {
      both = one.collated(null);
    } else if (one.collation() == null || other.collation() == null) {
      both = one.collation() == null ? other : one;
    } else {
      both = one.collated(Collation.between(one.collation(), other.collation()).orElse(null));
    }
    return both.nullable(one.nullable() || other.nullable());
  }

  @Override
  public void forEach(Consumer<Object[]> action) {
    List<Column> columns = heading.columns();
    inputs.forEach(
        (name, input) -> {
          int[] positions = input.heading().positions(columns.stream().map(Column::name).toList());
          input.forEach(
              row -> {
                Object[] result = new Object[positions.length];
                Arrays.setAll(
                    result,
                    i ->
                        i == 0
                            ? StringData.fromString(name)
                            : Expression.widen(row[positions[i]], columns.get(i)));
                action.accept(result);
              });
        });
  }

  /** An exact number has one spelling in a key, whatever its type. */
  @Override
  public boolean trace(byte[] key, boolean filtered, Query.Blame blame) {
    Object[] row = heading.packer().keyRow(key);
    BatchRelation input = row == null ? null : inputs.get(row[0].toString());
    if (input == null) {
      return true;
    }
    Object[] own = Rows.pick(row, heading.positions(keyNames(input.heading())));
    return input.trace(KeySpelling.of(own), filtered, blame);
  }
}
