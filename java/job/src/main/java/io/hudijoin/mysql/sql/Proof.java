package io.hudijoin.mysql.sql;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Shows from a table's definitions before and after a statement that no used value or key changed.
 *
 * @param newName gives null for a column that is dropped
 * @param redefined the new names of the columns that the statement defines anew
 * @param copies MySQL may have computed the generated columns again
 */
record Proof(
    Layout before,
    Layout after,
    UnaryOperator<String> newName,
    List<String> redefined,
    Dialect dialect,
    boolean copies) {

  void require(Collection<String> used) {
    List<Field> fields =
        before.fields().stream()
            .filter(field -> used.stream().anyMatch(field.name()::equalsIgnoreCase))
            .toList();
    for (Field was : fields) {
      Field now = successor(was);
      if (now == null || touched(was, now) && !Widening.keepsValues(was, now, dialect)) {
        throw new Harmful(
            "%s the column %s, which the job uses"
                .formatted(now == null ? "drops" : "changes", was.name()));
      }
    }
    if (!used.isEmpty()
        && !String.join("\0", before.key()).equalsIgnoreCase(String.join("\0", after.key()))) {
      throw new Harmful("changes its primary key");
    }
    inputs(fields).forEach(this::requireSameResults);
  }

  private Field successor(Field was) {
    String name = newName.apply(was.name());
    return name == null ? null : after.fields().get(after.indexOf(name));
  }

  private boolean touched(Field was, Field now) {
    return !now.equals(was) || redefined.contains(now.name());
  }

  /** The columns that these are generated from, at any depth. */
  private List<Field> inputs(List<Field> fields) {
    List<Field> inputs = new ArrayList<>();
    List<Field> readers = new ArrayList<>(fields);
    while (!readers.isEmpty()) {
      Field reader = readers.remove(0);
      for (Field field : before.fields()) {
        if (reader.mayRead(field) && !inputs.contains(field)) {
          inputs.add(field);
          readers.add(field);
        }
      }
    }
    return inputs;
  }

  /** MySQL lets no column of an expression go or be renamed, so one that does is none. */
  private void requireSameResults(Field was) {
    Field now = successor(was);
    if (now == null) {
      if (after.indexOf(was.name()) < 0) {
        return;
      }
    } else if (!now.name().equalsIgnoreCase(was.name()) && after.indexOf(was.name()) < 0) {
      return;
    } else if (!touched(was, now) || Widening.keepsResults(was, now, dialect)) {
      boolean padded = was.type().equals("char") && dialect.session().padsChar();
      if (copies && (was.type().equals("timestamp") || padded)) {
        throw new Harmful(
            "may compute a generated column again from %s, under other settings"
                .formatted(was.name()));
      }
      return;
    }
    throw new Harmful(
        "changes the column " + was.name() + ", which a generated column may depend on");
  }
}
