package io.hudijoin.sql.script;

import java.util.List;
import java.util.Locale;
import org.apache.calcite.sql.SqlHint;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;

/** Lines, names and hints in the trees of Flink's parser, in which a missing list is null. */
public final class Nodes {
  private Nodes() {}

  public static int line(SqlNode node) {
    return Math.max(node.getParserPosition().getLineNum(), 1);
  }

  public static List<String> names(List<SqlNode> identifiers) {
    return identifiers == null
        ? List.of()
        : identifiers.stream().map(each -> String.join(".", ((SqlIdentifier) each).names)).toList();
  }

  public static List<SqlHint> hints(List<SqlNode> hints) {
    return hints == null ? List.of() : hints.stream().map(SqlHint.class::cast).toList();
  }

  public static String name(SqlHint hint) {
    return hint.getName().toUpperCase(Locale.ROOT);
  }

  /** A qualified name without its qualifiers. */
  public static String last(List<String> name) {
    return name.get(name.size() - 1);
  }
}
