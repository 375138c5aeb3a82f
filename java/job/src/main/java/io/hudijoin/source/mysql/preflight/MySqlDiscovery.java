package io.hudijoin.source.mysql.preflight;

import io.hudijoin.description.Credentials;
import io.hudijoin.description.JobDefinition;
import io.hudijoin.description.JobDefinition.MySqlLogin;
import io.hudijoin.description.JobDefinition.MySqlTable;
import io.hudijoin.description.JobDescription;
import io.hudijoin.description.JobDescription.Access;
import io.hudijoin.description.JobDescription.Cascades;
import io.hudijoin.description.JobDescription.Server;
import io.hudijoin.error.Findings;
import io.hudijoin.source.mysql.preflight.TableRules.Found;
import io.hudijoin.source.mysql.server.Login;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Asks MySQL for the columns and keys of a job's tables, and checks them and their servers. */
public final class MySqlDiscovery {
  private final Findings findings;
  private final List<Server> servers = new ArrayList<>();
  private final Map<String, Long> estimatedRows = new LinkedHashMap<>();

  private MySqlDiscovery(Findings findings) {
    this.findings = findings;
  }

  /** Notes every problem. The description has the servers that answer, with the tables found. */
  public static JobDescription discover(
      JobDefinition definition, Credentials credentials, Findings findings) {
    MySqlDiscovery discovery = new MySqlDiscovery(findings);
    for (MySqlLogin login : definition.logins()) {
      findings.passes(
          () -> {
            String password = credentials.require(login.id());
            try (Catalog server = Connections.open(Login.of(login), password)) {
              discovery.add(login, server);
            }
          });
    }
    return definition.job().with(discovery.servers, discovery.estimatedRows);
  }

  private void add(MySqlLogin login, Catalog server) {
    ServerRules serverRules = new ServerRules(server, findings);
    TableRules tableRules = new TableRules(server, findings);
    List<Found> found = new ArrayList<>();
    for (MySqlTable table : login.tables()) {
      findings.passes(
          () -> {
            Found one = tableRules.examine(table);
            found.add(one);
            estimatedRows.put(login.id() + "/" + table, one.estimatedRows());
          });
    }
    serverRules.examine(
        tableRules.databases(), found.stream().mapToLong(Found::estimatedRows).sum());
    Cascades spared = spared(login.tables(), serverRules.logsCascades());
    servers.add(
        new Server(
            login.id(),
            server.settings().get("server_uuid"),
            login.host(),
            login.port(),
            login.user(),
            new Access(
                server.login().tls(), server.login().authorities(), server.caseless(), spared),
            found.stream().map(Found::table).toList()));
  }

  private static Cascades spared(List<MySqlTable> tables, boolean logged) {
    return new Cascades(
        logged,
        tables.stream()
            .flatMap(each -> each.acceptedCascades().stream())
            .distinct()
            .sorted()
            .toList(),
        tables.stream().filter(MySqlTable::acceptsAllCascades).map(String::valueOf).toList());
  }
}
