package io.hudijoin.source.mysql;

import io.hudijoin.description.Credentials;
import io.hudijoin.description.JobDefinition;
import io.hudijoin.description.JobDescription;
import io.hudijoin.description.JobDescription.Server;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Failures;
import io.hudijoin.error.Findings;
import io.hudijoin.source.SourceKind;
import io.hudijoin.source.mysql.binlog.Failover;
import io.hudijoin.source.mysql.preflight.MySqlDiscovery;
import io.hudijoin.source.mysql.server.Login;
import io.hudijoin.source.mysql.server.ServerLookups;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** MySQL, with one source for all tables of a server. */
public final class MySqlSourceKind implements SourceKind {
  @Override
  public JobDescription discover(JobDefinition job, Credentials credentials, Findings findings) {
    return new MySqlDiscovery(credentials, findings).discover(job);
  }

  @Override
  public JobDescription continuing(
      JobDescription found,
      JobDescription deployed,
      Set<String> sources,
      Map<String, String> secrets) {
    return new Failover(deployed, sources, secrets).follow(found);
  }

  /** Another server's binlog has other positions. */
  @Override
  public void requireAsDescribed(JobDescription job, Map<String, String> secrets) {
    for (Server described : job.servers()) {
      Login login = Login.of(described);
      try (ServerLookups server = new ServerLookups(login, secrets.get(described.id()))) {
        if (!server.uuid().equals(described.primary().uuid())) {
          throw Cause.SOURCE_REPLACED.refusal(
              "MySQL at %s is another server than when the bundle was made.".formatted(login),
              "run `hudijoin check`, and make the bundle again.");
        }
      } catch (IllegalStateException e) {
        throw Cause.UNREACHABLE.refusal(
            "MySQL at %s cannot be used: %s".formatted(login, Failures.root(e)),
            "check that the cluster reaches it, and the password in the job manager's"
                + " environment.");
      }
    }
  }

  @Override
  public List<MySqlSourceHandle> open(Context job) {
    return job.plan().servers().keySet().stream()
        .map(id -> new MySqlSourceHandle(job, id))
        .toList();
  }
}
