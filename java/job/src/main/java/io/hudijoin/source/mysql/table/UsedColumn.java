package io.hudijoin.source.mysql.table;

import io.hudijoin.row.Kind;
import java.io.Serializable;

/**
 * A column that is read from MySQL.
 *
 * @param type as information_schema spells it
 * @param collation null unless it holds text, and cascades need to compare that
 */
public record UsedColumn(String name, String type, Kind kind, String collation)
    implements Serializable {
  public UsedColumn(String name, String type, Kind kind) {
    this(name, type, kind, null);
  }
}
