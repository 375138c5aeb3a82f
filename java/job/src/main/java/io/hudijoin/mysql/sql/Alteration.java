package io.hudijoin.mysql.sql;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Applies the clauses of one ALTER TABLE to a layout. As in MySQL, they find columns by their old
 * names, and FIRST and AFTER take effect at the end, by the new names.
 */
final class Alteration {
  /** The change cannot be followed. The message completes "the statement ...". */
  static final class Harmful extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Harmful(String what) {
      super(what);
    }
  }

  /** {@code after} is null for the last place, and empty for the first. */
  private record Placement(Field field, String after) {}

  private final Layout before;
  private final Collection<String> used;
  private final boolean strict;
  private final Collations collations;
  private final List<Field> fields;
  private final List<Placement> placements = new ArrayList<>();
  private String collation;
  private boolean hidden;

  Alteration(Layout before, Collection<String> used, boolean strict, Collations collations) {
    this.before = before;
    this.used = used;
    this.strict = strict;
    this.collations = collations;
    fields = new ArrayList<>(before.fields());
    collation = before.collation();
    hidden = before.hidden();
  }

  Layout apply(List<Tokens> clauses) {
    // The table's options hold for the columns of this statement, wherever they stand in it.
    for (Tokens clause : clauses) {
      if (!clause.rest().takeAny("ADD", "DROP", "MODIFY", "CHANGE", "ALTER", "RENAME")) {
        options(clause.rest());
      }
    }
    clauses.forEach(this::clause);
    fields.removeIf(field -> field == null);
    placements.forEach(this::place);
    return new Layout(fields, before.key(), collation, hidden);
  }

  private void options(Tokens sql) {
    if (sql.has("TRUNCATE PARTITION", "EXCHANGE PARTITION") || sql.takeAny("DISCARD", "IMPORT")) {
      throw new Harmful("replaces rows without logging them");
    }
    collation = collations.declared(sql, collation);
    if (sql.seek("ENGINE") && !sql.setting().equals("innodb")) {
      throw new Harmful("moves it out of InnoDB");
    }
  }

  private void clause(Tokens sql) {
    if (sql.take("ADD")) {
      add(sql);
    } else if (sql.take("DROP")) {
      drop(sql);
    } else if (sql.takeAny("MODIFY COLUMN", "MODIFY")) {
      redefine(sql.rest().next(), sql);
    } else if (sql.takeAny("CHANGE COLUMN", "CHANGE")) {
      redefine(sql.next(), sql);
    } else if (sql.take("RENAME COLUMN")) {
      String name = sql.next();
      sql.take("TO");
      change(name, field -> field.named(sql.next()));
    } else if (sql.take("RENAME") && !sql.takeAny("INDEX", "KEY")) {
      throw new Harmful("renames it");
    } else if (sql.take("CONVERT TO")) {
      before.fields().forEach(each -> change(each.name(), field -> field.collated(collation)));
    }
  }

  private void add(Tokens sql) {
    sql.take("COLUMN");
    for (Tokens definition : sql.atGroup() ? sql.group().split() : List.of(sql)) {
      if (definition.has("PRIMARY KEY")) {
        throw new Harmful("changes its primary key");
      } else if (definition.rest().takeAny(Layout.NOT_COLUMNS)) {
        hidden |= Layout.indexesExpression(definition);
      } else if (!definition.take("PARTITION")) {
        Field field = Field.parse(definition, collation, collations);
        placements.add(new Placement(field, after(definition)));
      }
    }
  }

  private void drop(Tokens sql) {
    if (sql.take("PARTITION")) {
      throw new Harmful("removes rows without logging them");
    }
    boolean index = sql.takeAny("INDEX", "KEY", "CONSTRAINT");
    if (sql.take("PRIMARY KEY") || index && sql.next().equalsIgnoreCase("PRIMARY")) {
      throw new Harmful("changes its primary key");
    }
    if (!index && !sql.takeAny("FOREIGN KEY", "CHECK")) {
      sql.take("COLUMN");
      change(sql.next(), field -> null);
    }
  }

  private void redefine(String name, Tokens sql) {
    Field now = Field.parse(sql, collation, collations);
    change(name, field -> now);
    String after = after(sql);
    if (after != null) {
      placements.add(new Placement(now, after));
    }
  }

  /** A dropped column becomes null, so that the others keep their old positions. */
  private void change(String name, UnaryOperator<Field> change) {
    int position = before.indexOf(name);
    if (position < 0) {
      throw new Harmful("names the column " + name + ", which the binlog has not told of");
    }
    Field was = before.fields().get(position);
    Field now = fields.get(position) == null ? null : change.apply(fields.get(position));
    if (used.stream().anyMatch(name::equalsIgnoreCase) && now != was) {
      if (now == null || !Widening.keepsValues(was, now, strict || before.key().contains(name))) {
        throw new Harmful(
            "%s the column %s, which the job uses"
                .formatted(now == null ? "drops" : "changes", name));
      }
    }
    // Which columns an expression reads is not known. MySQL lets none of them go or be renamed.
    if (now != null
        && !now.named(was.name()).equals(was)
        && used.stream().anyMatch(each -> before.fields().get(before.indexOf(each)).generated())
        && !Widening.keepsValues(
            was, now.named(was.name()), strict || before.key().contains(name))) {
      throw new Harmful("changes the column " + name + ", which a generated column may depend on");
    }
    fields.set(position, now);
  }

  private static String after(Tokens definition) {
    if (definition.seek("AFTER")) {
      return definition.next();
    }
    return definition.has("FIRST") ? "" : null;
  }

  private void place(Placement placement) {
    fields.removeIf(field -> field == placement.field);
    int position =
        placement.after == null
            ? fields.size()
            : new Layout(fields, List.of(), null, false).indexOf(placement.after) + 1;
    fields.add(position, placement.field);
  }
}
