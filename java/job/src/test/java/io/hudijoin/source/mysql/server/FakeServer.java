package io.hudijoin.source.mysql.server;

import io.hudijoin.source.mysql.binlog.Binlog;
import io.hudijoin.source.mysql.statement.Tokens;
import io.hudijoin.source.mysql.table.ColumnLayout;
import io.hudijoin.source.mysql.table.TableName;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ObjLongConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** MySQL 8 as a test says that it is now. The current database is "shop". */
public final class FakeServer extends ServerLookups {
  public static final String FILE = "binlog.000001";

  private static final Map<String, String> COLLATIONS =
      Map.of("utf8mb4", "utf8mb4_0900_ai_ci", "latin1", "latin1_swedish_ci", "binary", "binary");
  private static final Pattern CONVERSION =
      Pattern.compile("SELECT CONVERT\\(x'(\\w+)' USING `(\\w+)`\\)");

  /** The answers to other queries, by a part of their text. */
  public final Map<String, String> answers = new HashMap<>();

  public final List<String> asked = new ArrayList<>();

  /** The tables and views that the job's user may not read. */
  public final Set<TableName> hidden = new HashSet<>();

  /** The tables that the user can see to have no trigger. */
  public final Set<TableName> withoutTriggers = new HashSet<>();

  /** The definition of each table, and null for a view. */
  public final Map<TableName, ColumnLayout> defined = new HashMap<>();

  private final List<String> statements = new ArrayList<>();

  public FakeServer() {
    super(
        () -> {
          throw new SQLException("The test has no answer to this");
        });
  }

  public static TableName name(String table) {
    return Tokens.of(table, 0).table("shop");
  }

  /** Gives a table the definition that stands after its name in CREATE TABLE. */
  public FakeServer with(String table, String definition) {
    String printed =
        "CREATE TABLE t " + definition.replaceFirst("( PARTITION BY.*)?$", " CHARSET utf8mb4$1");
    defined.put(name(table), ColumnLayout.printed(name(table), printed, this));
    return this;
  }

  /** Adds a statement to the binlog, and returns the position after it. */
  public long log(String statement) {
    statements.add("use `shop`; " + statement);
    return after(statements.size());
  }

  private static long after(int statements) {
    return Binlog.FIRST_EVENT + statements;
  }

  @Override
  public Map<String, Long> binlogFiles() {
    return Map.of(FILE, after(statements.size()));
  }

  @Override
  public long binlogStatements(String file, long from, ObjLongConsumer<String> reader) {
    for (int i = (int) (from - after(0)); i < statements.size(); i++) {
      reader.accept(statements.get(i), after(i));
    }
    return after(statements.size());
  }

  @Override
  public String defaultOf(String characterSet) {
    return COLLATIONS.getOrDefault(characterSet, characterSet + "_general_ci");
  }

  @Override
  public String collationById(int id) {
    return defaultOf(id == 8 ? "latin1" : "utf8mb4");
  }

  @Override
  public int bytesOf(String characterSet) {
    return Map.of("utf8mb4", 4, "utf8mb3", 3, "ucs2", 2).getOrDefault(characterSet, 1);
  }

  @Override
  public String stored(String text, String characterSet) {
    return text;
  }

  @Override
  public int majorVersion() {
    return 8;
  }

  @Override
  public Optional<ColumnLayout> find(TableName table) {
    return Optional.ofNullable(denies(table) ? null : defined.get(table));
  }

  @Override
  public boolean denies(TableName table) {
    return hidden.contains(table);
  }

  @Override
  public boolean lacks(TableName table) {
    return !denies(table) && !defined.containsKey(table);
  }

  @Override
  public boolean mayHaveTriggers(TableName table) {
    return !withoutTriggers.contains(table);
  }

  /** The stored functions are f and g. */
  @Override
  public boolean isBuiltIn(String function) {
    return !function.matches("(.*\\.)?`?[fg]`?");
  }

  /** It decodes latin1, and gives a character of any other set as its code in brackets. */
  @Override
  public String value(String sql, String... parameters) {
    asked.add(sql);
    Matcher code = CONVERSION.matcher(sql);
    if (code.matches()) {
      return code.group(2).equals("latin1")
          ? Character.toString(Integer.parseInt(code.group(1), 16))
          : "[" + code.group(1) + "]";
    }
    return answers.keySet().stream().filter(sql::contains).map(answers::get).findAny().orElse(null);
  }
}
