package io.hudijoin.sql.table;

import io.hudijoin.error.Spelling;
import io.hudijoin.sql.script.Nodes;
import io.hudijoin.sql.script.Option;
import io.hudijoin.sql.script.Options;
import io.hudijoin.sql.script.Script;
import io.hudijoin.sql.script.ScriptError;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCreate;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.flink.sql.parser.ddl.SqlCreateCatalog;
import org.apache.flink.sql.parser.ddl.SqlCreateDatabase;
import org.apache.flink.sql.parser.ddl.SqlCreateTable;
import org.apache.flink.sql.parser.ddl.SqlCreateTableLike;
import org.apache.flink.sql.parser.ddl.SqlCreateView;
import org.apache.flink.sql.parser.ddl.SqlDropTable;
import org.apache.flink.sql.parser.ddl.SqlUseCatalog;
import org.apache.flink.sql.parser.ddl.SqlUseDatabase;

/**
 * The catalogs, databases, tables and views that a script has declared so far. A Hudi catalog has
 * every database that is named in it.
 */
public final class Catalogs {
  private static final List<String> BUILT_IN = List.of("default_catalog", "default_database");

  private final Script script;
  private final Map<String, String> defaultDatabases = new HashMap<>();
  private final Map<String, String> warehouses = new HashMap<>();
  private final Set<List<String>> databases = new HashSet<>(Set.of(BUILT_IN));
  private final Map<List<String>, CatalogEntry> entries = new LinkedHashMap<>();
  private final Set<List<String>> used = new HashSet<>();
  private List<String> current = BUILT_IN;

  public Catalogs(Script script) {
    this.script = script;
    defaultDatabases.put(BUILT_IN.get(0), BUILT_IN.get(1));
  }

  /** The catalog and the database of a name that gives none. */
  public List<String> current() {
    return current;
  }

  /** Returns whether the statement is one that concerns catalogs. */
  public boolean execute(SqlNode statement) {
    int line = Nodes.line(statement);
    if (statement instanceof SqlCreateCatalog catalog) {
      createCatalog(catalog, line);
    } else if (statement instanceof SqlCreateDatabase database) {
      List<String> name = completed(List.of(database.fullDatabaseName()), current, 2, line);
      new Options(script, "Database " + name.get(1), line, Option.of(database.getPropertyList()))
          .ignore(List.of("*"), "a database is a folder and no more.");
      databases.add(name);
    } else if (statement instanceof SqlUseCatalog use) {
      requireCatalog(use.catalogName(), line);
      current = List.of(use.catalogName(), defaultDatabases.get(use.catalogName()));
    } else if (statement instanceof SqlUseDatabase use) {
      current = completed(List.of(use.fullDatabaseName()), current, 2, line);
      requireDatabase(current, line);
    } else if (statement instanceof SqlCreateTable table) {
      create(table, null);
    } else if (statement instanceof SqlCreateView view) {
      List<String> path = completed(view.getViewName().names, current, 3, line);
      if (isNew(path, view)) {
        entries.put(path, new CatalogEntry.View(path, line, view, current));
      }
    } else if (statement instanceof SqlDropTable drop) {
      drop(completed(List.of(drop.fullTableName()), current, 3, line), line);
    } else {
      return false;
    }
    return true;
  }

  /**
   * Declares a table, and returns it unless it is there already.
   *
   * @param selected the columns of the query after its AS, or null
   */
  public Optional<Table> create(SqlCreateTable statement, List<Table.Column> selected) {
    int line = Nodes.line(statement);
    List<String> path = completed(List.of(statement.fullTableName()), current, 3, line);
    CreateTable create = new CreateTable(statement, path);
    if (!isNew(path, statement)) {
      return Optional.empty();
    } else if (selected != null) {
      create.as(selected);
    } else if (statement instanceof SqlCreateTableLike like) {
      SqlIdentifier name = like.getTableLike().getSourceTable();
      if (!(find(name.names, current, Nodes.line(name)) instanceof Table base)) {
        String fix = "use CREATE TABLE ... AS SELECT * FROM it.";
        throw new ScriptError(name, "LIKE names " + name + ", which is a view.", fix);
      }
      create.like(like.getTableLike(), base);
    }
    Table table =
        create.table(script, statement.isTemporary() ? null : warehouses.get(path.get(0)));
    entries.put(path, table);
    if (selected != null) {
      used.add(path);
    }
    return Optional.of(table);
  }

  /** {@code within} is the catalog and the database of a name that gives none. */
  public CatalogEntry find(List<String> name, List<String> within, int line) {
    List<String> path = completed(name, within, 3, line);
    if (!entries.containsKey(path)) {
      Collection<CatalogEntry> all = entries.values();
      String hint =
          all.stream()
              .filter(other -> other.name().equals(path.get(2)))
              .map(other -> " There is " + String.join(".", other.path()) + ".")
              .findFirst()
              .orElse(Spelling.suggest(path.get(2), all.stream().map(CatalogEntry::name).toList()));
      throw new ScriptError(
          line,
          "No table " + String.join(".", path) + " is declared before this line." + hint,
          "check the name, or add a CREATE TABLE. A table that is on disk needs one too.");
    }
    used.add(path);
    return entries.get(path);
  }

  public List<CatalogEntry> unused() {
    return entries.values().stream().filter(entry -> !used.contains(entry.path())).toList();
  }

  private void createCatalog(SqlCreateCatalog catalog, int line) {
    String name = catalog.catalogName();
    if (defaultDatabases.containsKey(name)) {
      if (catalog.isIfNotExists()) {
        return;
      }
      throw new ScriptError(
          line, "There is a catalog " + name + " already.", "rename one of them.");
    }
    var options =
        new Options(script, "Catalog " + name, line, Option.of(catalog.getPropertyList()));
    options.required("type");
    options.only("hudi", "", "type");
    options.only("dfs", "To be in a metastore, a table takes 'hive_sync.enabled'.", "mode");
    String warehouse = options.required("catalog.path");
    script.check(options.line("catalog.path"), "folder", warehouse, "catalog.path");
    warehouses.put(name, warehouse);
    defaultDatabases.put(name, Objects.toString(options.filled("default-database"), "default"));
    options.ignore(List.of("property-version"), "it changes no row.");
    options.refuseRest(Map.of(), List.of());
  }

  /** False for one that is there, if the statement allows for that. */
  private boolean isNew(List<String> path, SqlCreate statement) {
    requireDatabase(path.subList(0, 2), Nodes.line(statement));
    CatalogEntry earlier = entries.get(path);
    if (earlier != null && !statement.ifNotExists) {
      String found = earlier.name() + " is declared already, on line " + earlier.line() + ".";
      throw new ScriptError(statement, found, "rename one of them.");
    }
    return earlier == null;
  }

  private void drop(List<String> path, int line) {
    if (warehouses.containsKey(path.get(0))) {
      throw new ScriptError(
          line,
          "DROP TABLE would delete the rows of " + path.get(2) + " each time the job starts.",
          "remove it. `submit JOB --rebuild " + path.get(2) + "` loads the table anew.");
    }
    entries.remove(path);
  }

  private List<String> completed(List<String> given, List<String> within, int length, int line) {
    if (given.size() > length) {
      throw new ScriptError(
          line,
          "The name " + String.join(".", given) + " has too many parts.",
          "write it as catalog.database.table, with a part that has a dot in `backticks`.");
    }
    List<String> name =
        Stream.concat(within.stream().limit(length - given.size()), given.stream()).toList();
    requireCatalog(name.get(0), line);
    return name;
  }

  private void requireCatalog(String name, int line) {
    if (!defaultDatabases.containsKey(name)) {
      throw new ScriptError(
          line,
          "There is no catalog " + name + "." + Spelling.suggest(name, defaultDatabases.keySet()),
          "add CREATE CATALOG " + name + " WITH ('type' = 'hudi', 'catalog.path' = '...').");
    }
  }

  private void requireDatabase(List<String> name, int line) {
    if (!warehouses.containsKey(name.get(0)) && !databases.contains(name)) {
      throw new ScriptError(
          line,
          "The catalog " + name.get(0) + " has no database " + name.get(1) + ".",
          "add CREATE DATABASE " + name.get(1) + ", or USE CATALOG if you mean a Hudi catalog.");
    }
  }
}
