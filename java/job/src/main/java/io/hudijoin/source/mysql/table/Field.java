package io.hudijoin.source.mysql.table;

import io.hudijoin.codec.Json;
import io.hudijoin.description.JobDescription.SourceColumn;
import io.hudijoin.plan.types.MySqlTypes;
import java.util.List;
import java.util.Objects;

/**
 * A column as MySQL stores it at some place in the binlog.
 *
 * @param type as information_schema spells it
 * @param length characters, bytes, bits or digits, or the digits of a second; 0 if it has none
 * @param collation null unless it holds text
 * @param labels of an ENUM or SET
 * @param generated an expression gives its values
 * @param counted it is AUTO_INCREMENT
 * @param reads the words of that expression, among which are its columns; null if not known
 */
public record Field(
    String name,
    String type,
    int length,
    int scale,
    boolean unsigned,
    String collation,
    List<String> labels,
    boolean nullable,
    boolean generated,
    boolean counted,
    List<String> reads) {

  /** MySQL's own catalog gives this in place of a character that needs four bytes. */
  public static final String UNKNOWN = "?";

  public SourceColumn described() {
    return new SourceColumn(name, type, unsigned, length, scale, collation);
  }

  /** Whether a stream has the same type for both. */
  public boolean isReadAs(Field other) {
    return Objects.equals(
        MySqlTypes.column(described()), MySqlTypes.column(other.named(name).described()));
  }

  public boolean mayRead(Field other) {
    return generated && (reads == null || reads.stream().anyMatch(other.name::equalsIgnoreCase));
  }

  public Field named(String newName) {
    return Json.with(this, "name", newName);
  }

  public Field required() {
    return nullable ? Json.with(this, "nullable", false) : this;
  }
}
