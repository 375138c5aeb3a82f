package io.hudijoin.source;

import io.hudijoin.description.Credentials;
import io.hudijoin.description.JobDefinition;
import io.hudijoin.description.JobDefinition.MySqlLogin;
import io.hudijoin.description.JobDescription;
import io.hudijoin.error.Findings;
import io.hudijoin.plan.Plan;
import io.hudijoin.source.SourceHandle.End;
import io.hudijoin.source.hudi.HudiSourceKind;
import io.hudijoin.source.kafka.KafkaSourceKind;
import io.hudijoin.source.mysql.MySqlSourceKind;
import io.hudijoin.source.mysql.preflight.MySqlCatalog;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;

/**
 * All sources of a plan, of whatever kind. The rest of hudijoin reaches them through this class.
 */
public final class Sources implements AutoCloseable {
  public static final List<SourceKind> KINDS =
      List.of(new MySqlSourceKind(), new KafkaSourceKind(), new HudiSourceKind());
  private static final long ANSWER_SECONDS = 10;
  private static final long STOPPING_SECONDS = 5;

  /** Its threads end by themselves after 2 s without work. */
  private final Executor aside =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          2,
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          new ExecutorThreadFactory("hudijoin-sources"));

  private final SourceKind.Context context;
  private final List<SourceHandle> all = new ArrayList<>();
  private final Map<String, CompletableFuture<?>> lastAsked = new ConcurrentHashMap<>();

  /** It connects to nothing until it is asked something. */
  public Sources(Plan plan, Map<String, String> secrets) {
    this(plan, plan.job(), secrets);
  }

  /** For a deployed plan, whose servers are now reached as {@code described} says. */
  public Sources(Plan plan, JobDescription described, Map<String, String> secrets) {
    context = new SourceKind.Context(plan, described, secrets);
    KINDS.forEach(kind -> all.addAll(kind.open(context)));
  }

  /** What fails is noted, and left out of the description. */
  public static JobDescription discover(
      JobDefinition definition, Credentials credentials, Findings findings) {
    JobDescription job = definition.job();
    for (SourceKind kind : KINDS) {
      job =
          kind.discover(new JobDefinition(job, definition.logins(), false), credentials, findings);
    }
    return job;
  }

  /** Connects to a server, to find the tables that a job does not name one by one. */
  public static SourceCatalog catalog(MySqlLogin login, Credentials credentials) {
    return new MySqlCatalog(login, credentials.require(login.id()));
  }

  public List<SourceHandle> all() {
    return all;
  }

  /** The same sources, with connections of their own. */
  public Sources again() {
    return new Sources(context.plan(), context.described(), context.secrets());
  }

  public List<Merge> merges() {
    return KINDS.stream().flatMap(kind -> kind.merges(all).stream()).toList();
  }

  /** By source, what it must reach to have read all that is there now. */
  public Map<String, End> ends() {
    Map<String, End> ends = new HashMap<>();
    all.forEach(source -> source.end().ifPresent(end -> ends.put(source.id(), end)));
    return ends;
  }

  /**
   * Asks the sources side by side, and gives only answers to this call. It waits for none that was
   * silent the last time, so that a dead server slows the watch on other sources only once.
   */
  public Map<String, End> endsOfThoseThatAnswer() {
    Map<String, End> ends = new ConcurrentHashMap<>();
    List<CompletableFuture<?>> awaited = new ArrayList<>();
    for (SourceHandle source : all) {
      CompletableFuture<?> last = lastAsked.get(source.id());
      if (last == null || last.isDone()) {
        Runnable ask = () -> ends.put(source.id(), source.recentEnd().orElseThrow());
        lastAsked.put(source.id(), CompletableFuture.runAsync(ask, aside));
        if (last == null || !last.isCompletedExceptionally()) {
          awaited.add(lastAsked.get(source.id()));
        }
      }
    }
    await(awaited, ANSWER_SECONDS);
    return Map.copyOf(ends);
  }

  /** Notes where a run has ended, as far as the sources answer soon. */
  public void stopped() {
    await(
        all.stream().map(source -> CompletableFuture.runAsync(source::stopped, aside)).toList(),
        STOPPING_SECONDS);
  }

  @Override
  public void close() {
    all.forEach(SourceHandle::close);
  }

  /** A call that fails is one that gave no answer. */
  private static void await(List<? extends CompletableFuture<?>> calls, long seconds) {
    CompletableFuture.allOf(calls.toArray(CompletableFuture[]::new))
        .exceptionally(silent -> null)
        .completeOnTimeout(null, seconds, TimeUnit.SECONDS)
        .join();
  }
}
