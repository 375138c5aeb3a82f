package io.hudijoin.source.kafka;

import io.hudijoin.codec.Json;
import io.hudijoin.deployment.JobDiff;
import io.hudijoin.deployment.JobRecord;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Node.KafkaScan;
import io.hudijoin.plan.Plan;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.source.kafka.gaps.Compaction;
import io.hudijoin.source.kafka.gaps.Gaps;
import io.hudijoin.storage.Location;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;

/** A run's clients for the topics that it reads, and where its sources started in them. */
public final class Topics implements AutoCloseable {
  private static final long ANSWER_SECONDS = 10;
  private static final long CLOSING_SECONDS = 5;
  private static final long SETTINGS_MILLIS = 60_000;

  private final Map<KafkaScan, TopicClient> clients = new LinkedHashMap<>();
  private final Map<String, TopicStart> starts = new HashMap<>();
  private final Map<KafkaScan, CompletableFuture<?>> lastAsked = new ConcurrentHashMap<>();
  private final Map<KafkaScan, List<Gaps.Gap>> noted = new ConcurrentHashMap<>();
  private final Map<KafkaScan, Compaction> settled = new HashMap<>();
  private final Map<KafkaScan, Long> settingsAsked = new ConcurrentHashMap<>();
  private final Plan plan;
  private final Location folder;
  private final ProgressStore board;
  private boolean closed;

  /** {@code secrets} holds each topic's properties. It changes nothing. */
  public Topics(Plan plan, Map<String, String> secrets) {
    this(plan, plan.nodes(KafkaScan.class), secrets);
  }

  public Topics(Plan plan, List<KafkaScan> scans, Map<String, String> secrets) {
    folder = new Location(plan.job().state()).resolve("topics");
    board = JobRecord.board(folder.parent());
    this.plan = plan;
    try {
      for (KafkaScan scan : scans) {
        clients.put(scan, new TopicClient(scan, secrets.get(scan.topic().login())));
        Json.read(file(scan), TopicStart.class)
            .ifPresent(start -> starts.put(scan.source(), start));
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
  public void settle(JobDiff revision, boolean asked) {
    clients.forEach(
        (scan, client) -> {
          TopicStart start = starts.get(scan.source());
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
          client.requireWhole(start, resumes ? partition -> next(scan, partition) : start::of);
          long retention = client.tombstoneMillis();
          Compaction compaction =
              resumes
                  ? requireDeletes(scan, retention)
                  : Compaction.since(System.currentTimeMillis(), start.offsets(), retention);
          settled.put(scan, compaction.keeping(retention));
        });
  }

  public void save() {
    clients.keySet().forEach(scan -> Json.write(file(scan), start(scan)));
    settled.forEach((scan, compaction) -> compaction.post(board, scan.source()));
  }

  public TopicStart start(KafkaScan scan) {
    return starts.get(scan.source());
  }

  public List<Replay> replays() {
    return clients.keySet().stream()
        .map(scan -> new Replay(scan, clients.get(scan), start(scan)))
        .toList();
  }

  /** A table that holds a topic's rows as they are, under whatever names, or null. */
  public TableSpec mirror(KafkaScan scan) {
    for (Plan.Table table : plan.tables()) {
      Node rows = table.input();
      while (rows instanceof Node.Calc calc && calc.calculation().changesNothing()) {
        rows = calc.input();
      }
      if (rows.equals(scan)) {
        return table.forWriting();
      }
    }
    return null;
  }

  /**
   * Notes where a run has ended, as far as Kafka answers soon. The group's offsets are for those
   * who watch its lag, since the job resumes from its own state.
   */
  public void commitOffsets() {
    await(
        clients.keySet().stream().map(scan -> aside(() -> commitOffsets(scan))).toList(),
        CLOSING_SECONDS);
  }

  /** By source, the offsets that it must reach to have read all that its topic holds now. */
  public Map<String, Map<Integer, Long>> ends() {
    Map<String, Map<Integer, Long>> ends = new HashMap<>();
    clients.keySet().forEach(scan -> ends.put(scan.source(), ends(scan)));
    return ends;
  }

  /**
   * Asks the topics side by side, and gives only answers to this call. It waits for none that was
   * silent the last time, so that a dead broker slows the watch on other sources only once.
   */
  public Map<String, Map<Integer, Long>> endsOfThoseThatAnswer() {
    Map<String, Map<Integer, Long>> ends = new ConcurrentHashMap<>();
    List<CompletableFuture<?>> awaited = new ArrayList<>();
    for (KafkaScan scan : clients.keySet()) {
      CompletableFuture<?> last = lastAsked.get(scan);
      if (last == null || last.isDone()) {
        lastAsked.put(scan, aside(() -> ends.put(scan.source(), ends(scan))));
        if (last == null || !last.isCompletedExceptionally()) {
          awaited.add(lastAsked.get(scan));
        }
      }
    }
    await(awaited, ANSWER_SECONDS);
    return Map.copyOf(ends);
  }

  @Override
  public void close() {
    clients.values().forEach(TopicClient::close);
    // Nothing is noted once the record may be another run's.
    synchronized (this) {
      closed = true;
    }
  }

  private Map<Integer, Long> ends(KafkaScan scan) {
    long asked = System.currentTimeMillis();
    Map<Integer, Long> ends = clients.get(scan).ends(start(scan));
    List<Gaps.Gap> tails = clients.get(scan).tails();
    note(scan, tails);
    noteEnds(
        scan, asked, tails.stream().collect(Collectors.toMap(Gaps.Gap::partition, Gaps.Gap::to)));
    return ends;
  }

  /** Refuses a topic whose compaction may have dropped a delete that the source has not read. */
  private Compaction requireDeletes(KafkaScan scan, long retention) {
    TopicClient client = clients.get(scan);
    Map<Integer, Long> ends = client.endOffsets(client.beginnings().keySet());
    Map<Integer, Long> read = new HashMap<>(board.read(scan.source()).offsets());
    read.replaceAll((partition, offset) -> next(scan, partition));
    Map<Integer, Long> reached = new HashMap<>(start(scan).offsets());
    reached.putAll(read);
    Compaction known = Compaction.read(board, scan.source());
    Compaction compaction =
        known.ends().isEmpty()
            ? Compaction.since(asOf(scan), reached, retention)
            : known.keepingAtMost(retention);
    read.forEach(
        (partition, from) -> {
          if (compaction.isOverdue(partition, from, System.currentTimeMillis())) {
            long missing = client.firstMissing(partition, from, ends.get(partition));
            if (missing < ends.get(partition)
                && compaction.isOverdue(partition, missing, System.currentTimeMillis())) {
              throw compaction.refusal(scan.topic().topic(), partition, missing);
            }
          }
        });
    return compaction;
  }

  /** When a table last held all of the topic, which is all that a record of format 1 tells. */
  private long asOf(KafkaScan scan) {
    return plan.tables().stream()
        .filter(table -> table.nodes(KafkaScan.class).contains(scan))
        .mapToLong(table -> board.read(ProgressStore.asOf(table.name())).position())
        .reduce(0, Math::max);
  }

  private void noteEnds(KafkaScan scan, long asked, Map<Integer, Long> ends) {
    Long retention = null;
    if (asked - settingsAsked.getOrDefault(scan, 0L) >= SETTINGS_MILLIS) {
      retention = clients.get(scan).tombstoneMillis();
      settingsAsked.put(scan, asked);
    }
    synchronized (this) {
      Compaction known = Compaction.read(board, scan.source());
      if (!closed && !known.ends().isEmpty()) {
        known
            .keeping(retention == null ? known.retention() : retention)
            .seeing(asked, ends, board.read(scan.source()).offsets())
            .post(board, scan.source());
      }
    }
  }

  private void commitOffsets(KafkaScan scan) {
    Map<Integer, Long> read = new HashMap<>(board.read(scan.source()).offsets());
    read.replaceAll((partition, offset) -> next(scan, partition));
    if (!read.isEmpty()) {
      if (scan.topic().group() != null) {
        clients.get(scan).commit(read);
      }
      note(scan, clients.get(scan).gapsAt(read));
      long asked = System.currentTimeMillis();
      settingsAsked.remove(scan);
      noteEnds(scan, asked, clients.get(scan).endOffsets(clients.get(scan).beginnings().keySet()));
    }
  }

  private void note(KafkaScan scan, List<Gaps.Gap> seen) {
    List<Gaps.Gap> gaps = seen.stream().filter(gap -> gap.from() < gap.to()).toList();
    if (gaps.equals(noted.getOrDefault(scan, List.of()))) {
      return;
    }
    Compaction compaction = Compaction.read(board, scan.source());
    List<Gaps.Gap> harmless =
        gaps.stream().filter(gap -> heldNoDelete(scan, gap, compaction)).toList();
    synchronized (this) {
      if (!closed) {
        new Gaps(board, scan.source()).note(harmless);
        noted.put(scan, gaps);
      }
    }
  }

  private boolean heldNoDelete(KafkaScan scan, Gaps.Gap gap, Compaction compaction) {
    return !compaction.isOverdue(gap.partition(), gap.from(), System.currentTimeMillis())
        || clients.get(scan).firstMissing(gap.partition(), gap.from(), gap.to()) == gap.to();
  }

  /** The first offset of a partition that may hold a record which the source has not read. */
  private long next(KafkaScan scan, int partition) {
    long read =
        board.read(scan.source()).offsets().getOrDefault(partition, start(scan).of(partition));
    return new Gaps(board, scan.source()).after(partition, read);
  }

  private static CompletableFuture<?> aside(Runnable call) {
    return CompletableFuture.runAsync(
        call, task -> new ExecutorThreadFactory("hudijoin-kafka").newThread(task).start());
  }

  /** A call that fails is one that gave no answer. */
  private static void await(List<? extends CompletableFuture<?>> calls, long seconds) {
    CompletableFuture.allOf(calls.toArray(CompletableFuture[]::new))
        .exceptionally(silent -> null)
        .completeOnTimeout(null, seconds, TimeUnit.SECONDS)
        .join();
  }

  private Location file(KafkaScan scan) {
    return folder.resolve(URLEncoder.encode(scan.source(), StandardCharsets.UTF_8) + ".json");
  }
}
