package io.hudijoin.source.mysql.ddl;

import io.hudijoin.source.mysql.statement.Tokens;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/**
 * Follows the values of a table's LIST partitions. MySQL refuses to reorganize ranges into less
 * than they cover, but it drops the rows that new lists leave out.
 */
public final class Partitioning {
  private final Dialect dialect;
  private final Map<String, List<String>> lists = new TreeMap<>();

  /** {@code known} may be null. */
  public Partitioning(Map<String, List<String>> known, Dialect dialect) {
    this.dialect = dialect;
    lists.putAll(known == null ? Map.of() : known);
  }

  public Map<String, List<String>> lists() {
    return lists;
  }

  /** Reads a clause on partitions, if one comes next. Such a clause ends its statement. */
  public boolean take(Tokens sql) {
    if (sql.take("PARTITION BY")) {
      lists.clear();
      define(sql);
    } else if (sql.take("REMOVE PARTITIONING")) {
      lists.clear();
    } else if (sql.take("ADD PARTITION")) {
      define(sql);
    } else if (sql.take("REORGANIZE PARTITION")) {
      reorganize(sql);
    } else if (sql.at("DROP PARTITION", "TRUNCATE PARTITION")) {
      throw new Harmful("removes rows without logging them");
    } else if (sql.at("EXCHANGE PARTITION", "REPAIR PARTITION", "DISCARD", "IMPORT")) {
      throw new Harmful("replaces rows without logging them");
    } else {
      return sql.takeAny("COALESCE PARTITION", "ANALYZE PARTITION", "CHECK PARTITION")
          || sql.takeAny("OPTIMIZE PARTITION", "REBUILD PARTITION");
    }
    return true;
  }

  private void reorganize(Tokens sql) {
    sql.takeAny("LOCAL", "NO_WRITE_TO_BINLOG");
    Map<String, List<String>> old = new TreeMap<>();
    while (!sql.done() && !sql.take("INTO")) {
      String name = sql.next().toLowerCase(Locale.ROOT);
      old.put(name, lists.remove(name));
      sql.take(",");
    }
    List<String> kept = define(sql);
    old.forEach(
        (name, values) -> {
          if (!kept.isEmpty() && (values == null || !kept.containsAll(values))) {
            throw new Harmful("may remove rows of the partition " + name + " without logging them");
          }
        });
  }

  /** Reads the rest of a clause. Returns the values of all lists that it defines. */
  private List<String> define(Tokens sql) {
    Map<String, List<String>> defined = new TreeMap<>();
    while (!sql.done()) {
      if (sql.at("AS", "SELECT", "IGNORE", "REPLACE", "TABLE", "WITH", "VALUES")
          || sql.rest().group().at("SELECT", "WITH", "TABLE", "VALUES")) {
        throw Harmful.unknown(sql);
      } else if (!sql.rest().group().at("PARTITION")) {
        sql.next();
        continue;
      }
      for (Tokens partition : sql.group().split()) {
        partition.take("PARTITION");
        String name = partition.next().toLowerCase(Locale.ROOT);
        if (partition.take("VALUES IN")) {
          defined.put(name, partition.group().split().stream().map(Tokens::spelling).toList());
        }
        if (partition.seek("ENGINE")) {
          TableOptions.requireInnoDb(partition, dialect);
        }
      }
    }
    lists.putAll(defined);
    return defined.values().stream().flatMap(List::stream).toList();
  }
}
