package io.hudijoin.source.mysql.preflight;

import io.hudijoin.description.Access;
import io.hudijoin.description.Access.Cascades;
import io.hudijoin.description.Credentials;
import io.hudijoin.description.JobDefinition;
import io.hudijoin.description.JobDefinition.MySqlLogin;
import io.hudijoin.description.JobDefinition.MySqlTable;
import io.hudijoin.description.JobDescription;
import io.hudijoin.description.JobDescription.Server;
import io.hudijoin.description.SourceTable;
import io.hudijoin.error.Findings;
import io.hudijoin.source.mysql.preflight.TableRules.Found;
import io.hudijoin.source.mysql.server.Login;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Asks MySQL for the columns and keys of a job's tables, and checks them and their servers. */
public record MySqlDiscovery(Credentials credentials, Findings findings) {

  /** Notes every problem. The description has the servers that answer, with the tables found. */
  public JobDescription discover(JobDefinition definition) {
    List<Server> servers = new ArrayList<>();
    Map<String, Long> estimatedRows = new LinkedHashMap<>();
    for (MySqlLogin login : definition.logins()) {
      findings.passes(
          () -> {
            String password = credentials.require(login.id());
            try (Catalog server = Connections.open(Login.of(login), password)) {
              servers.add(describe(login, server, estimatedRows));
            }
          });
    }
    return definition.job().with(servers, estimatedRows);
  }

  private Server describe(MySqlLogin login, Catalog server, Map<String, Long> estimatedRows) {
    ServerRules serverRules = new ServerRules(server, findings);
    TableRules tableRules = new TableRules(server, findings, new TreeSet<>());
    List<Found> found = new ArrayList<>();
    Set<String> asked = new HashSet<>();
    for (MySqlTable table :
        login.tables().stream().filter(each -> asked.add(each.toString())).toList()) {
      findings.passes(
          () -> {
            Found one = tableRules.examine(table, login.keysOf(table));
            found.add(one);
            estimatedRows.put(login.id() + "/" + table, one.estimatedRows());
          });
    }
    serverRules.examine(
        tableRules.databases(), found.stream().mapToLong(Found::estimatedRows).sum());
    Cascades spared = spared(login.tables(), serverRules.logsCascades());
    Login settled = server.login;
    Access access = new Access(settled.tls(), settled.authorities(), server.caseless(), spared);
    String uuid = server.uuid();
    List<SourceTable> tables = found.stream().map(Found::table).toList();
    return new Server(
        login.id(), uuid, null, login.host(), login.port(), login.user(), access, tables);
  }

  private static Cascades spared(List<MySqlTable> tables, boolean logged) {
    Stream<String> keys = tables.stream().flatMap(each -> each.acceptedCascades().stream());
    Stream<MySqlTable> whole = tables.stream().filter(MySqlTable::acceptsAllCascades);
    return new Cascades(
        logged, keys.distinct().sorted().toList(), whole.map(String::valueOf).distinct().toList());
  }
}
