package io.hudijoin.sql;

import io.hudijoin.description.Declaration;
import io.hudijoin.description.JobDescription.Input;
import io.hudijoin.description.catalog.Registration;
import io.hudijoin.error.Cause;
import io.hudijoin.sql.query.Insert;
import io.hudijoin.sql.script.Environment;
import io.hudijoin.sql.script.Login;
import io.hudijoin.sql.script.Nodes;
import io.hudijoin.sql.script.Script;
import io.hudijoin.sql.script.ScriptError;
import io.hudijoin.sql.script.ScriptParser;
import io.hudijoin.sql.script.Settings;
import io.hudijoin.sql.table.CatalogEntry;
import io.hudijoin.sql.table.Catalogs;
import io.hudijoin.sql.table.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.flink.sql.parser.ddl.SqlCreateTableAs;
import org.apache.flink.sql.parser.ddl.SqlReset;
import org.apache.flink.sql.parser.ddl.SqlSet;
import org.apache.flink.sql.parser.dml.RichSqlInsert;
import org.apache.flink.sql.parser.dml.SqlBeginStatementSet;
import org.apache.flink.sql.parser.dml.SqlEndStatementSet;
import org.apache.flink.sql.parser.dml.SqlExecute;
import org.apache.flink.sql.parser.dml.SqlStatementSet;

/**
 * Goes through a Flink SQL script in order, and makes one job of its INSERTs. It connects to
 * nothing.
 *
 * <p>{@link ScriptParser} gives the statements. {@link Catalogs} and {@link Settings} keep what
 * they declare and set, and an {@link Insert} turns a query into the description of a table.
 */
public final class ScriptReader {
  /**
   * What Python's {@code hudijoin.sql} makes a {@code Job} of, once the checks have passed.
   *
   * @param job null if the last check is a refusal
   */
  public record Answer(List<Script.Check> checks, Job job) {}

  /**
   * @param arguments those of Python's {@code Job}. They lack a name unless the script sets one
   * @param logins by the id that a MySQL table or a topic in {@code writes} names
   * @param notices what is skipped or ignored, each with its line
   */
  record Job(
      Map<String, Object> arguments,
      List<Write> writes,
      Map<String, Login> logins,
      List<String> notices) {}

  record Write(
      String name,
      Input input,
      Map<String, Object> arguments,
      Declaration declared,
      Registration catalog) {}

  private final Script script;
  private final Catalogs catalogs;
  private final Settings settings;
  private final List<Insert> inserts = new ArrayList<>();

  private ScriptReader(Script script) {
    this.script = script;
    catalogs = new Catalogs(script);
    settings = new Settings(script);
  }

  /** {@code check} refuses the Flink options that a job cannot take. */
  public static Answer read(
      String file, String text, Environment environment, Consumer<Map<String, String>> check) {
    Script script = new Script(file, environment);
    ScriptReader reader = new ScriptReader(script);
    try {
      ScriptParser.statements(text).forEach(reader::execute);
      return new Answer(script.checks(), reader.job(check));
    } catch (ScriptError error) {
      error.addTo(script);
    } catch (StackOverflowError e) {
      String found = "The script nests too deeply for Flink's parser.";
      new ScriptError(1, found, "simplify it.").addTo(script);
    }
    return new Answer(script.checks(), null);
  }

  /** A statement set only groups its INSERTs, since all are one job. */
  private void execute(SqlNode statement) {
    if (statement instanceof SqlExecute execute) {
      execute(execute.getStatement());
    } else if (statement instanceof SqlStatementSet set) {
      set.getInserts().forEach(this::insert);
    } else if (statement instanceof RichSqlInsert insert) {
      insert(insert);
    } else if (statement instanceof SqlCreateTableAs create) {
      Insert.of(create, script, catalogs, settings.forInsert()).ifPresent(inserts::add);
    } else if (statement instanceof SqlSet set && set.getKey() != null) {
      settings.set(set);
    } else if (statement instanceof SqlReset reset) {
      settings.reset(reset);
    } else if (!(statement instanceof SqlBeginStatementSet
        || statement instanceof SqlEndStatementSet
        || catalogs.execute(statement))) {
      script.notice(Nodes.line(statement), skip(statement));
    }
  }

  /** The notice for a statement that changes nothing. */
  private static String skip(SqlNode statement) {
    if (statement.isA(SqlKind.QUERY) || !(statement instanceof SqlCall call)) {
      return "A bare SELECT is skipped. `show --follow` prints a table as it changes.";
    }
    String name = call.getOperator().getName().toUpperCase(Locale.ROOT);
    if (name.matches("(SHOW|DESCRIBE|EXPLAIN)\\b.*|ADD JAR") || statement instanceof SqlSet) {
      return name + " is skipped.";
    }
    throw new ScriptError(
        statement,
        name + " is not supported.",
        "remove it. A script declares catalogs, databases, tables and views, and fills Hudi tables"
            + " with INSERT INTO ... SELECT.");
  }

  private void insert(RichSqlInsert statement) {
    if (statement.isOverwrite()
        || statement.isUpsert()
        || !statement.getStaticPartitions().isEmpty()) {
      throw new ScriptError(
          statement,
          "INSERT OVERWRITE, UPSERT and PARTITION (...) are not supported, since the whole table is"
              + " kept equal to the query.",
          "write INSERT INTO, and select the partition's value as a column. To load a table anew,"
              + " use `submit --rebuild`.");
    }
    inserts.add(Insert.of(statement, catalogs, settings.forInsert()));
  }

  private Job job(Consumer<Map<String, String>> check) {
    if (inserts.isEmpty()) {
      throw Cause.INVALID_JOB.refusal(
          script.file() + " has no INSERT, so it writes no table.",
          "give a Flink SQL script with an INSERT INTO ... SELECT.");
    }
    Map<String, Object> arguments = settings.forJob(check);
    List<Table> tables = inserts.stream().map(Insert::table).toList();
    Table home = tables.stream().filter(it -> it.warehouse() != null).findFirst().orElse(null);
    if (home != null) {
      arguments.put("warehouse", home.warehouse());
      arguments.put("database", home.path().get(1));
    }
    List<Write> writes = new ArrayList<>();
    for (Insert insert : inserts) {
      Table table = insert.table();
      boolean unique = tables.stream().filter(it -> it.name().equals(table.name())).count() == 1;
      String written = unique ? table.name() : table.path().get(1) + "." + table.name();
      writes.add(
          new Write(
              written,
              insert.input(),
              insert.sink().arguments(),
              insert.declaration(),
              insert.sink().catalog()));
    }
    for (CatalogEntry unused : catalogs.unused()) {
      String text = "No INSERT uses " + unused.name() + ", so it is neither checked nor created.";
      script.notice(unused.line(), text);
    }
    return new Job(arguments, writes, script.logins(), script.notices());
  }
}
