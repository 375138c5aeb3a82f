package io.hudijoin.source.mysql;

import io.hudijoin.source.SourceKind;
import java.util.List;

/** MySQL, with one source for all tables of a server. */
public final class MySqlSourceKind implements SourceKind {

  @Override
  public List<MySqlSourceHandle> open(Context job) {
    return job.plan().servers().keySet().stream()
        .map(id -> new MySqlSourceHandle(job, id))
        .toList();
  }
}
