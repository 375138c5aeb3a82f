package io.hudijoin.sql.table;

import io.hudijoin.sql.script.Nodes;
import java.util.List;
import org.apache.flink.sql.parser.ddl.SqlCreateView;

/** A table or a view that a script has declared. */
public sealed interface CatalogEntry permits Table, CatalogEntry.View {
  /** Its catalog, its database and its own name. */
  List<String> path();

  int line();

  default String name() {
    return Nodes.last(path());
  }

  /** The names in its query are those of the catalog and the database in {@code within}. */
  record View(List<String> path, int line, SqlCreateView statement, List<String> within)
      implements CatalogEntry {}
}
