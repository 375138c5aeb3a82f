package io.hudijoin.source.mysql.ddl;

import io.hudijoin.error.Cause;
import io.hudijoin.source.mysql.table.ColumnLayout;
import io.hudijoin.source.mysql.table.Field;
import io.hudijoin.source.mysql.table.Reachable;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Shows from a table's definitions before and after a statement that no used value or key changed.
 *
 * @param newName gives null for a column that is dropped
 * @param redefined the new names of the columns that the statement defines anew
 */
record Proof(
    ColumnLayout before,
    ColumnLayout after,
    UnaryOperator<String> newName,
    List<String> redefined,
    Dialect dialect) {

  void require(Collection<String> used) {
    List<Field> fields = fields(used);
    for (Field was : fields) {
      Field now = successor(was);
      if (now == null || touched(was, now) && !new Widening(was, now, dialect).keepsValues()) {
        String verb = now == null ? "drops" : "changes";
        throw new Harmful(
            cause(fields), verb + " the column " + was.name() + ", which the job uses");
      }
    }
    if (!used.isEmpty() && !after.hasKey(before.key())) {
      throw new Harmful(Cause.DEFINITION_CHANGED, "changes its primary key");
    }
    inputs(fields).forEach(this::requireSameResults);
  }

  /**
   * A copy of the table computes its generated columns again, and takes each TIMESTAMP through the
   * session's local time. One in the hour that a zone repeats in autumn comes back an hour early.
   *
   * @param repeats tells of a column and a zone whether the table has a value in such an hour
   */
  void requireCopyable(Collection<String> used, BiPredicate<String, String> repeats) {
    String zone = dialect.session().timeZone();
    for (Field input : inputs(fields(used))) {
      if (input.type().equals("timestamp") && zone != null
          || input.type().equals("char") && dialect.session().padsChar()) {
        String what = "may compute a generated column again from %s, under other settings";
        throw new Harmful(what.formatted(input.name()));
      }
    }
    for (Field field : fields(used)) {
      if (field.type().equals("timestamp") && zone != null && repeats.test(field.name(), zone)) {
        String what = "may shift the times in %s that the time zone %s has twice";
        throw new Harmful(what.formatted(field.name(), zone));
      }
    }
  }

  /** The gravest that holds of the used columns, by what has their names afterwards. */
  private Cause cause(List<Field> used) {
    if (used.stream().anyMatch(was -> after.indexOf(was.name()) < 0)) {
      return Cause.COLUMN_MISSING;
    }
    return after.hasKey(before.key())
            && used.stream().allMatch(was -> was.isReadAs(after.field(was.name())))
        ? Cause.UNLOGGED_CHANGE
        : Cause.DEFINITION_CHANGED;
  }

  private List<Field> fields(Collection<String> names) {
    return before.fields().stream()
        .filter(field -> names.stream().anyMatch(field.name()::equalsIgnoreCase))
        .toList();
  }

  private Field successor(Field was) {
    String name = newName.apply(was.name());
    return name == null ? null : after.field(name);
  }

  private boolean touched(Field was, Field now) {
    return !now.equals(was) || redefined.contains(now.name());
  }

  /** The columns that these are generated from, at any depth. */
  private Set<Field> inputs(List<Field> fields) {
    Function<Field, Stream<Field>> direct =
        field -> before.fields().stream().filter(field::mayRead);
    return Reachable.from(fields.stream().flatMap(direct), direct);
  }

  /** MySQL lets no column of an expression go or be renamed, so one that does is none. */
  private void requireSameResults(Field was) {
    Field now = successor(was);
    if (after.indexOf(was.name()) >= 0
        && (now == null || touched(was, now) && !new Widening(was, now, dialect).keepsResults())) {
      throw new Harmful(
          "changes the column " + was.name() + ", which a generated column may depend on");
    }
  }
}
