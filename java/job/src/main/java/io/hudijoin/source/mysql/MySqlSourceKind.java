package io.hudijoin.source.mysql;

import io.hudijoin.description.Credentials;
import io.hudijoin.description.JobDefinition;
import io.hudijoin.description.JobDescription;
import io.hudijoin.error.Findings;
import io.hudijoin.source.Merge;
import io.hudijoin.source.SourceHandle;
import io.hudijoin.source.SourceKind;
import io.hudijoin.source.mysql.binlog.Failover;
import io.hudijoin.source.mysql.preflight.MySqlDiscovery;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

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

  @Override
  public List<Merge> merges(List<SourceHandle> all) {
    Stream<SourceHandle> own = all.stream().filter(MySqlSourceHandle.class::isInstance);
    return BinlogMerge.find(
        own.map(MySqlSourceHandle.class::cast).filter(MySqlSourceHandle::isApart).toList());
  }

  @Override
  public List<MySqlSourceHandle> open(Context job) {
    return job.plan().servers().keySet().stream()
        .map(id -> new MySqlSourceHandle(job, id))
        .toList();
  }
}
