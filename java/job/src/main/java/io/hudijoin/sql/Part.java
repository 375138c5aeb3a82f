package io.hudijoin.sql;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;

/** A JSON object for one part of a script. It has a kind, and the line on which it starts. */
final class Part {
  private final Map<String, Object> fields = new LinkedHashMap<>();

  private Part() {}

  static Part of(String kind, int line) {
    return new Part().with("kind", kind).with("line", Math.max(line, 1));
  }

  static Part of(String kind, SqlNode node) {
    return of(kind, node.getParserPosition().getLineNum());
  }

  /** What cannot be run. It is an error only where a table depends on it. */
  static Part refused(SqlNode node, String found, String fix) {
    return of("refused", node).with("found", found).with("fix", fix);
  }

  /** The names in a list of simple identifiers, or null if there is no list. */
  static List<String> names(List<SqlNode> identifiers) {
    return identifiers == null
        ? null
        : identifiers.stream().map(each -> String.join(".", ((SqlIdentifier) each).names)).toList();
  }

  Part with(String name, Object value) {
    fields.put(name, value);
    return this;
  }

  @JsonValue
  Map<String, Object> fields() {
    return fields;
  }
}
