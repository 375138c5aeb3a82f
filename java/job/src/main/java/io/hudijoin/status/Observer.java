package io.hudijoin.status;

import io.hudijoin.deployment.JobRecord;
import io.hudijoin.description.JobDescription.Server;
import io.hudijoin.runtime.JobControlSpec;
import io.hudijoin.runtime.cluster.ClusterRun;
import io.hudijoin.source.mysql.binlog.BinlogPosition;
import io.hudijoin.source.mysql.server.Login;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.util.IOUtils;

/** Measures a job's lag from inside its cluster, and puts its status together. */
public final class Observer implements AutoCloseable {
  private static final int STATUS_FORMAT = 2;

  /** A server blocks a host that fails to connect too often. */
  private static final long RETRY_MILLIS = 5000;

  private static final int ANSWER_MILLIS = 30_000;

  private record Opened(JobRecord record, Pace pace, StateSizes sizes) {}

  private final JobControlSpec charge;
  private final Map<String, Connection> connections = new ConcurrentHashMap<>();
  private final Map<String, Long> failedAt = new HashMap<>();
  private Opened opened;

  public Observer(JobControlSpec charge) {
    this.charge = charge;
  }

  public void measure() {
    long now = System.currentTimeMillis();
    List<Server> servers = opened().record.plan().job().servers();
    opened().pace.observe(now, servers.stream().flatMap(each -> end(each, now).stream()).toList());
  }

  /** The content of status.json, as report.py reads it. */
  public Map<String, Object> status(String state, String error) {
    JobRecord record = opened().record;
    Map<String, Object> status = new HashMap<>();
    status.put("format", STATUS_FORMAT);
    status.put("progress", Report.of(state, record.plan(), record.board(), opened().sizes));
    status.put("pace", opened().pace.read());
    status.put("error", error);
    status.put("commit_every_millis", record.plan().job().commitEveryMillis());
    status.put("web_url", charge.webUrl());
    status.put("log_path", ClusterRun.logOf(charge.webUrl()));
    return status;
  }

  public String stillPart() {
    return opened().pace.read().stillPart();
  }

  @Override
  public synchronized void close() {
    IOUtils.closeAllQuietly(connections.values());
    if (opened != null) {
      IOUtils.closeAllQuietly(opened.record.topics()::commitOffsets, opened.record.topics());
    }
  }

  /** Not at the start, which the job manager's main thread waits for. */
  private synchronized Opened opened() {
    if (opened == null) {
      JobRecord record = charge.look();
      opened = new Opened(record, new Pace(record), new StateSizes(record.states()));
    }
    return opened;
  }

  private Optional<BinlogPosition.End> end(Server server, long now) {
    if (Math.abs(now - failedAt.getOrDefault(server.id(), 0L)) < RETRY_MILLIS) {
      return Optional.empty();
    }
    try {
      if (!connections.containsKey(server.id())) {
        connections.put(server.id(), Login.of(server).connect(charge.secrets().get(server.id())));
        connections.get(server.id()).setNetworkTimeout(Runnable::run, ANSWER_MILLIS);
      }
      return Optional.of(BinlogPosition.End.of(server.id(), connections.get(server.id())));
    } catch (SQLException silent) {
      IOUtils.closeQuietly(connections.remove(server.id()));
      failedAt.put(server.id(), now);
      return Optional.empty();
    }
  }
}
