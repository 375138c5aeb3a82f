package io.hudijoin.sql.query;

import io.hudijoin.sql.query.Relation.Compute;
import io.hudijoin.sql.query.Relation.Filter;
import io.hudijoin.sql.query.Relation.Group;
import io.hudijoin.sql.query.Relation.Join;
import io.hudijoin.sql.query.Relation.Scan;
import io.hudijoin.sql.query.Relation.Source;
import io.hudijoin.sql.query.Value.Field;
import io.hudijoin.sql.table.MySqlConnector;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** What follows from the keys that a script declares. The planner checks those keys. */
final class Keys {
  /** Fields in which some rows agree, perhaps only under a collation. */
  private final Set<Field> given;

  /** Those in which the same rows must then have the very same value. */
  private final Set<Field> fixed = new HashSet<>();

  private Keys(List<Field> given) {
    this.given = new HashSet<>(given);
  }

  /**
   * The group's key without the fields that depend on the rest, as a name does on its table's id.
   * Those in {@code wanted} stay.
   */
  static List<Field> minimal(Group group, Set<Field> wanted) {
    List<Field> key = new ArrayList<>(group.key());
    for (int i = key.size() - 1; i >= 0 && key.size() > 1; i--) {
      Field field = key.remove(i);
      if (wanted.contains(field) || !new Keys(key).closure(group.input()).contains(field)) {
        key.add(i, field);
      }
    }
    return key;
  }

  /** Whether the join is a look-up only once its sides are exchanged. */
  static boolean looksUpLeft(Join join) {
    return join.how().equals("inner")
        && isUnique(join.left(), join.compared(0))
        && !isUnique(join.right(), join.compared(1));
  }

  /** Whether no two rows agree in the fields. */
  static boolean isUnique(Relation relation, Set<Field> on) {
    if (relation instanceof Source source) {
      return !key(source).isEmpty() && on.containsAll(key(source));
    } else if (relation instanceof Join given) {
      Join join = looksUpLeft(given) ? given.swapped() : given;
      return !join.how().equals("full")
          && isUnique(join.right(), join.compared(1))
          && isUnique(join.left(), on);
    }
    return isUnique(relation instanceof Filter it ? it.input() : ((Compute) relation).input(), on);
  }

  /** Shards may repeat the key that is declared for them. */
  private static List<Field> key(Source source) {
    boolean shards = isMySql(source) && MySqlConnector.hasPattern(((Scan) source).table());
    return shards ? List.of() : source.key();
  }

  private static boolean isMySql(Source source) {
    return source instanceof Scan scan && scan.table().connector().equals("mysql-cdc");
  }

  private Set<Field> closure(Relation relation) {
    for (int before = -1; before < fixed.size(); ) {
      before = fixed.size();
      extend(relation, false);
    }
    return fixed;
  }

  /** {@code padded} says that an outer join may put a row of NULLs in the place of its rows. */
  private void extend(Relation relation, boolean padded) {
    if (relation instanceof Source source) {
      List<Field> key = key(source);
      // A key that is NULL could not be told from the padding.
      boolean telling = !padded || isMySql(source) || fixed.containsAll(key);
      if (!key.isEmpty() && telling && key.stream().allMatch(this::agree)) {
        fixed.addAll(source.fields());
      }
    } else if (relation instanceof Filter filter) {
      extend(filter.input(), padded);
    } else if (relation instanceof Compute compute) {
      extend(compute.input(), padded);
      compute.values().entrySet().stream()
          .filter(it -> !padded && fixed.containsAll(it.getValue().reads()))
          .forEach(it -> fixed.add(it.getKey()));
    } else if (relation instanceof Join join) {
      extend(join.left(), padded || join.how().equals("full"));
      extend(join.right(), padded || !join.how().equals("inner"));
      equate(join);
    }
  }

  /** Only whole numbers are the same wherever they are equal. */
  private void equate(Join join) {
    List<Value> exact = join.on().stream().filter(Value::equatesIntegers).toList();
    boolean samePartners =
        join.how().equals("left")
            && exact.size() == join.on().size()
            && join.compared(0).stream().allMatch(this::agree);
    for (Value equality : exact) {
      if (join.how().equals("inner") && equality.reads().stream().anyMatch(this::agree)) {
        fixed.addAll(equality.reads());
      } else if (samePartners) {
        fixed.add(equality.sides().get(1).field());
      }
    }
  }

  private boolean agree(Field field) {
    return given.contains(field) || fixed.contains(field);
  }
}
