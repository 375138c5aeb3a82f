package io.hudijoin.source.mysql.table;

import io.hudijoin.source.mysql.ddl.Harmful;
import io.hudijoin.source.mysql.statement.Tokens;
import java.util.List;
import java.util.function.UnaryOperator;

/** A table's foreign key. MySQL compares the names of keys and columns without regard to case. */
public record ForeignKey(
    String name,
    List<String> columns,
    TableName parent,
    List<String> parentColumns,
    Action onDelete,
    Action onUpdate) {

  /** To InnoDB, NO ACTION and SET DEFAULT are RESTRICT. */
  public enum Action {
    RESTRICT,
    CASCADE,
    SET_NULL
  }

  /** Reads what follows REFERENCES. A parent without a database is in its child's. */
  public static ForeignKey parse(String name, List<String> columns, Tokens sql, TableName child) {
    TableName parent = sql.table(child.database());
    List<String> parentColumns = sql.group().names();
    sql.takeAny("MATCH FULL", "MATCH PARTIAL", "MATCH SIMPLE");
    Action onDelete = Action.RESTRICT;
    Action onUpdate = Action.RESTRICT;
    while (sql.at("ON DELETE", "ON UPDATE") && !sql.at("ON UPDATE CURRENT_TIMESTAMP")) {
      if (sql.take("ON DELETE")) {
        onDelete = action(sql);
      } else if (sql.take("ON UPDATE")) {
        onUpdate = action(sql);
      }
    }
    return new ForeignKey(name, columns, parent, parentColumns, onDelete, onUpdate);
  }

  private static Action action(Tokens sql) {
    if (sql.take("CASCADE")) {
      return Action.CASCADE;
    } else if (sql.take("SET NULL")) {
      return Action.SET_NULL;
    } else if (sql.takeAny("RESTRICT", "NO ACTION", "SET DEFAULT")) {
      return Action.RESTRICT;
    }
    throw Harmful.unknown(sql);
  }

  /** Whether a change to the parent can change the child. */
  public boolean cascades() {
    return onDelete != Action.RESTRICT || onUpdate != Action.RESTRICT;
  }

  public ForeignKey named(String newName) {
    return new ForeignKey(newName, columns, parent, parentColumns, onDelete, onUpdate);
  }

  public ForeignKey from(UnaryOperator<String> rename) {
    return new ForeignKey(
        name, columns.stream().map(rename).toList(), parent, parentColumns, onDelete, onUpdate);
  }

  public ForeignKey to(TableName newParent, UnaryOperator<String> rename) {
    return new ForeignKey(
        name, columns, newParent, parentColumns.stream().map(rename).toList(), onDelete, onUpdate);
  }
}
