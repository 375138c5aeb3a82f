package io.hudijoin.run;

import io.hudijoin.Json;
import io.hudijoin.Refusal;
import io.hudijoin.kafka.Replay;
import io.hudijoin.kafka.Start;
import io.hudijoin.kafka.TopicClient;
import io.hudijoin.plan.Node.KafkaScan;
import io.hudijoin.plan.Plan;
import io.hudijoin.progress.Board;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A run's clients for the topics that it reads, and where its sources started in them. */
final class Topics implements AutoCloseable {
  private final Map<KafkaScan, TopicClient> clients = new LinkedHashMap<>();
  private final Map<String, Start> starts = new HashMap<>();
  private final Path folder;

  /** {@code secrets} holds each topic's properties. It changes nothing. */
  Topics(Plan plan, Map<String, String> secrets) {
    folder = Path.of(plan.job().state(), "topics");
    try {
      for (KafkaScan scan : plan.nodes(KafkaScan.class)) {
        clients.put(scan, new TopicClient(scan, secrets.get(scan.topic().login())));
        Json.read(file(scan), Start.class).ifPresent(start -> starts.put(scan.source(), start));
      }
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /**
   * Settles where each source starts, and refuses a topic that has lost records.
   *
   * @param asked whether the user has asked for a rebuild
   */
  void settle(Revision revision, boolean asked) {
    Board board = JobRecord.board(folder.getParent());
    clients.forEach(
        (scan, client) -> {
          Start start = starts.get(scan.source());
          boolean resumes = revision.keepsSource(scan.source());
          boolean cutOffEarly =
              !revision.hasState()
                  && !asked
                  && start != null
                  && start.asked().equals(scan.topic().start());
          if (start == null || !resumes && !cutOffEarly) {
            start = client.start();
          }
          starts.put(scan.source(), start);
          client.requireWhole(start, resumes ? board.read(scan.source()).offsets() : Map.of());
        });
  }

  void save() {
    clients.keySet().forEach(scan -> Json.write(file(scan), start(scan)));
  }

  Start start(KafkaScan scan) {
    return starts.get(scan.source());
  }

  List<Replay> replays() {
    return clients.keySet().stream()
        .map(scan -> new Replay(scan, clients.get(scan), start(scan)))
        .toList();
  }

  /** The offsets are for those who watch a group's lag. The job resumes from its own state. */
  void commitOffsets() {
    clients.forEach(
        (scan, client) -> {
          Map<Integer, Long> read =
              JobRecord.board(folder.getParent()).read(scan.source()).offsets();
          if (scan.topic().group() != null && !read.isEmpty()) {
            client.commit(read);
          }
        });
  }

  /** By source, the offsets that it must reach to have read all that its topic holds now. */
  Map<String, Map<Integer, Long>> ends() {
    Map<String, Map<Integer, Long>> ends = new HashMap<>();
    clients.forEach((scan, client) -> ends.put(scan.source(), client.ends(start(scan))));
    return ends;
  }

  Map<String, Map<Integer, Long>> endsOfThoseThatAnswer() {
    try {
      return ends();
    } catch (Refusal silent) {
      return Map.of();
    }
  }

  @Override
  public void close() {
    clients.values().forEach(TopicClient::close);
  }

  private Path file(KafkaScan scan) {
    return folder.resolve(URLEncoder.encode(scan.source(), StandardCharsets.UTF_8) + ".json");
  }
}
