package io.hudijoin.source.mysql.preflight;

import io.hudijoin.description.DatabaseSchema.Reference;
import io.hudijoin.description.JobDefinition.MySqlLogin;
import io.hudijoin.description.JobDefinition.MySqlTable;
import io.hudijoin.description.SourceTable;
import io.hudijoin.error.Findings;
import io.hudijoin.plan.types.MySqlTypes;
import io.hudijoin.source.SourceCatalog;
import io.hudijoin.source.mysql.server.Login;
import io.hudijoin.source.mysql.table.TableName;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Lists a server's tables for mirror(), and holds each against the {@link TableRules}. */
public final class MySqlCatalog implements SourceCatalog {
  /** The tables that gh-ost and pt-online-schema-change work in. */
  private static final Predicate<String> SCRATCH =
      Pattern.compile("_.+_(gho|ghc|ghk|del|new|old)").asMatchPredicate();

  private final MySqlLogin login;
  private final Catalog server;

  public MySqlCatalog(MySqlLogin login, String password) {
    this.login = login;
    server = Connections.open(Login.of(login), password);
  }

  @Override
  public String uuid() {
    return server.uuid();
  }

  @Override
  public boolean caseless() {
    return server.caseless();
  }

  @Override
  public List<String> tables(String database) {
    return server.names(database).stream().filter(SCRATCH.negate()).sorted().toList();
  }

  @Override
  public boolean lacks(MySqlTable table) {
    return server.lacks(name(table));
  }

  @Override
  public int definition(MySqlTable table) {
    String sql = "SHOW CREATE TABLE " + name(table).quoted();
    int error = server.errorOf(sql);
    return error != 0
        ? error
        : server
            .first(sql, row -> row.getString(2))
            .orElse("")
            .replaceAll(" AUTO_INCREMENT=\\d+", "")
            .hashCode();
  }

  @Override
  public SourceTable examine(MySqlTable table) {
    Findings findings = new Findings();
    SourceTable found =
        new TableRules(server, findings, new TreeSet<>())
            .examine(table, login.keysOf(table))
            .table();
    if (!findings.refusals().isEmpty()) {
      throw findings.refusals().get(0);
    }
    MySqlTypes.schema(found, Map.of());
    return found;
  }

  @Override
  public List<Reference> foreignKeys(MySqlTable table) {
    return server.find(name(table)).stream()
        .flatMap(layout -> layout.foreignKeys().stream())
        .filter(
            key -> server.folded(key.parent().database()).equals(server.folded(table.database())))
        .map(
            key ->
                new Reference(key.name(), key.columns(), key.parent().table(), key.parentColumns()))
        .sorted(Comparator.comparing(Reference::name))
        .toList();
  }

  @Override
  public void close() {
    server.close();
  }

  private static TableName name(MySqlTable table) {
    return new TableName(table.database(), table.name());
  }
}
