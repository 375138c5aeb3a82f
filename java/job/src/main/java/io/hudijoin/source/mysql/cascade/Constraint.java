package io.hudijoin.source.mysql.cascade;

import io.hudijoin.error.Refusal;
import io.hudijoin.row.Rows;
import io.hudijoin.row.collation.Collation;
import io.hudijoin.source.mysql.cascade.CascadeGraph.Reference;
import io.hudijoin.source.mysql.table.ForeignKey.Action;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * A foreign key between two tables. Its <i>value</i> in a row is the cells of its columns, and is
 * null if one of them is, since such a row refers to nothing.
 */
final class Constraint {
  final Reference reference;
  final TableState child;
  final TableState parent;
  private final long number;
  private final int[] columns;
  private final int[] parentColumns;
  private final int[] compared;
  private final Collation[] collations;

  /** Where a value has each column of the parent's key, or null if it refers to another index. */
  private final int[] parentKey;

  Constraint(Reference reference, TableState child, TableState parent) {
    this.reference = reference;
    this.child = child;
    this.parent = parent;
    number = child.toParents.size();
    columns = child.table.positions(reference.columns());
    parentColumns = parent.table.positions(reference.parentColumns());
    compared = reference.compared().stream().mapToInt(reference.columns()::indexOf).toArray();
    collations =
        Arrays.stream(compared)
            .mapToObj(i -> child.table.columns().get(columns[i]).collation())
            .map(name -> Collation.named(name).orElse(null))
            .toArray(Collation[]::new);
    List<String> key = parent.table.key();
    parentKey =
        key.size() == columns.length && key.containsAll(reference.parentColumns())
            ? key.stream().mapToInt(reference.parentColumns()::indexOf).toArray()
            : null;
  }

  /** Names it in saved state. */
  String id() {
    return child.name().quoted() + number;
  }

  String shape() {
    String parentShape =
        (parent.isChild() ? " deep" : "") + (parent.table.decoded() ? "" : " unseen");
    return reference.columns() + " by " + reference.compared() + parentShape;
  }

  Action action(boolean delete) {
    return delete ? reference.onDelete() : reference.onUpdate();
  }

  Object[] ofChild(Object[] row) {
    return value(row, columns);
  }

  Object[] ofParent(Object[] row) {
    return value(row, parentColumns);
  }

  /** Those cells of a value whose equality in MySQL the job can tell. */
  Object[] compared(Object[] value) {
    return Rows.pick(value, compared);
  }

  /** Whether the job can do to the children of a value exactly what InnoDB did. */
  boolean canReplay(Object[] value, boolean delete) {
    return compared.length == columns.length
        && (reference.copies() || delete && action(true) == Action.CASCADE)
        && weights(value) != null;
  }

  /** A child as the action leaves it. InnoDB copies only the columns that have changed. */
  Object[] apply(Object[] row, Object[] parentBefore, Object[] parentAfter) {
    Action action = action(parentAfter == null);
    if (action == Action.CASCADE && parentAfter == null) {
      return null;
    }
    Object[] changed = row.clone();
    for (int i = 0; i < columns.length; i++) {
      if (action == Action.SET_NULL) {
        changed[columns[i]] = null;
      } else if (!Objects.deepEquals(
          parentBefore[parentColumns[i]], parentAfter[parentColumns[i]])) {
        changed[columns[i]] = parentAfter[parentColumns[i]];
      }
    }
    return changed;
  }

  /** The same for values that MySQL finds equal, and for all that the job cannot weigh. */
  byte[] group(Object[] value) {
    return value == null ? null : Cells.encode(number, weights(value));
  }

  boolean hasChildren(Object[] value) {
    return value != null && child.index.size(group(value)) > 0;
  }

  /** Gives the key of each child at least once. The visitor may move and remove children. */
  void forEachChild(Object[] value, Consumer<byte[]> visitor) {
    byte[] group = group(value);
    Sets index = child.index;
    for (long slot = index.size(group); slot > 0; slot = Math.min(slot - 1, index.size(group))) {
      visitor.accept(index.get(group, slot - 1));
    }
  }

  /** False where it cannot be told. The parent must be a child itself. */
  boolean hasParent(Object[] value) {
    return parentKey != null && parent.get(Cells.encode(Rows.pick(value, parentKey))) != null;
  }

  /** Whether a cascade into the parent can change the columns that this key refers to. */
  boolean passesUpdatesOn() {
    return parent.toParents.stream().anyMatch(above -> above.changes(reference.parentColumns()));
  }

  boolean changes(List<String> childColumns) {
    return !Collections.disjoint(reference.columns(), childColumns);
  }

  private byte[] weights(Object[] value) {
    Object[] weights = compared(value);
    for (int i = 0; i < weights.length; i++) {
      if (weights[i] instanceof Double real) {
        weights[i] = real + 0.0;
      } else if (collations[i] != null && weights[i] instanceof String text) {
        try {
          weights[i] = collations[i].weigh(text.getBytes(StandardCharsets.UTF_8));
        } catch (Refusal unknownCharacter) {
          return null;
        }
      }
    }
    return Cells.encode(weights);
  }

  private static Object[] value(Object[] row, int[] positions) {
    Object[] value = row == null ? null : Rows.pick(row, positions);
    return value == null || Arrays.asList(value).contains(null) ? null : value;
  }
}
