package io.hudijoin.sql.script;

import java.util.List;
import java.util.regex.Pattern;
import org.apache.calcite.sql.SqlNode;
import org.apache.flink.sql.parser.ddl.SqlTableOption;

/** One pair of a WITH clause, a hint or a SET, with its variables still in it. */
public record Option(String key, String value, int line) {
  private static final Pattern SECRET =
      Pattern.compile("(?i)password|secret|token|jaas|credential|[.-]key$");

  public static List<Option> of(List<SqlNode> clause) {
    return clause.stream()
        .map(SqlTableOption.class::cast)
        .map(it -> new Option(it.getKeyString(), it.getValueString(), Nodes.line(it.getKey())))
        .toList();
  }

  public static boolean isSecret(String key) {
    return SECRET.matcher(key).find();
  }

  /** In a pattern, * stands for any text. */
  public static boolean matches(String key, String pattern) {
    return key.matches("(?s)\\Q" + pattern.replace("*", "\\E.*\\Q") + "\\E");
  }

  /** The value may be a secret. */
  @Override
  public String toString() {
    return key;
  }
}
