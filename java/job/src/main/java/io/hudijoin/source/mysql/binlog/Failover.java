package io.hudijoin.source.mysql.binlog;

import io.hudijoin.description.JobDescription;
import io.hudijoin.description.JobDescription.Server;
import io.hudijoin.description.Primary;
import io.hudijoin.error.Cause;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.source.mysql.server.Login;
import io.hudijoin.source.mysql.server.ServerLookups;
import io.hudijoin.storage.Location;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Tells which of a job's servers have taken over from a deployed one. Such a server has executed
 * every transaction that the job has read. It keeps the identity of the first, so the job resumes.
 *
 * @param sources the ids of those that have saved state
 */
public record Failover(JobDescription deployed, Set<String> sources, Map<String, String> secrets) {
  /** Past every position of the old primary that the job may have heard of, and not yet read. */
  private static final long FILES_AHEAD = 1 << 16;

  public static void requireNone(Login login, Primary primary, String answering) {
    if (!answering.equals(primary.uuid())) {
      throw Cause.FAILOVER.refusal(
          "MySQL at %s is another server than the one that the job has read.".formatted(login),
          "submit the job again. It follows a server that has all the GTIDs which it has read.");
    }
  }

  public JobDescription follow(JobDescription found) {
    List<String> answering = found.servers().stream().map(Server::uuid).toList();
    List<Server> gone =
        deployed.servers().stream()
            .filter(was -> !answering.contains(was.primary().uuid()))
            .toList();
    List<Server> servers = new ArrayList<>();
    for (Server now : found.servers()) {
      servers.add(
          deployed.servers().stream()
              .filter(was -> was.primary().uuid().equals(now.uuid()))
              .map(was -> continuing(now, was, was.primary().base()))
              .findFirst()
              .or(() -> gone.stream().flatMap(was -> succeeding(now, was).stream()).findFirst())
              .orElse(now));
    }
    return found.with(servers, found.estimatedRows());
  }

  private Optional<Server> succeeding(Server now, Server was) {
    ProgressStore store = ProgressStore.of(new Location(deployed.state()));
    List<ResumePoint> read =
        sources.stream()
            .flatMap(source -> ResumePoint.saved(store, source).stream())
            .filter(point -> point.serverUuid().equals(was.uuid()))
            .toList();
    try (ServerLookups server = new ServerLookups(Login.of(now), secrets.get(now.id()))) {
      if (read.isEmpty() || !read.stream().allMatch(point -> point.isContinuedBy(server))) {
        return Optional.empty();
      }
    }
    long furthest =
        read.stream().mapToLong(ResumePoint::position).reduce(was.primary().base(), Math::max);
    return Optional.of(
        continuing(now, was, (furthest >> Integer.SIZE) + FILES_AHEAD << Integer.SIZE));
  }

  private static Server continuing(Server now, Server was, long base) {
    Primary primary = new Primary(now.uuid(), base);
    return new Server(
        now.id(),
        was.uuid(),
        primary,
        now.host(),
        now.port(),
        now.user(),
        now.access(),
        now.tables());
  }
}
