package io.hudijoin.source.mysql;

import io.hudijoin.description.Credentials;
import io.hudijoin.description.JobDefinition;
import io.hudijoin.description.JobDescription;
import io.hudijoin.error.Findings;
import io.hudijoin.source.SourceKind;
import io.hudijoin.source.mysql.preflight.MySqlDiscovery;
import java.util.List;

/** MySQL, with one source for all tables of a server. */
public final class MySqlSourceKind implements SourceKind {
  @Override
  public JobDescription discover(JobDefinition job, Credentials credentials, Findings findings) {
    return MySqlDiscovery.discover(job, credentials, findings);
  }

  @Override
  public List<MySqlSourceHandle> open(Context job) {
    return job.plan().servers().keySet().stream()
        .map(id -> new MySqlSourceHandle(job, id))
        .toList();
  }
}
