package io.hudijoin.catalog;

import io.hudijoin.description.JobDescription;
import io.hudijoin.description.JobDescription.Write;
import io.hudijoin.error.Failure;
import io.hudijoin.hudi.sync.Outline;
import io.hudijoin.hudi.sync.OutlineReader;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a run's tables registered in their catalogs, on a thread of its own for which nothing else
 * waits. A table is read only after a commit or a new plan, and its catalog is asked only if what
 * it should say has changed.
 */
public final class CatalogSync {
  private static final Logger LOG = LoggerFactory.getLogger(CatalogSync.class);
  private static final Duration LEAST_PAUSE = Duration.ofMillis(500);
  private static final Duration MOST_PAUSE = Duration.ofSeconds(10);

  private final String traces;
  private final Map<String, Watched> tables = new LinkedHashMap<>();
  private JobDescription job;
  private Thread thread;
  private boolean closed;

  /** {@code traces} says where the trace of a failure is. */
  public CatalogSync(String traces) {
    this.traces = traces;
  }

  /** One table under one plan. The lock guards all but what only the thread touches. */
  private static final class Watched {
    private final Listing listing;
    private final OutlineReader reader;
    private Outline registered;
    private long commits;
    private long takenIn = -1;
    private Failure trouble;
    private long attempts;
    private long pauseNanos;
    private long dueAt = System.nanoTime();

    Watched(Write write) {
      listing = new Listing(write);
      reader = new OutlineReader(write.path());
    }

    boolean isCurrent() {
      return takenIn == commits;
    }
  }

  /**
   * Notes how many commits each table has made, and returns at once with how each stands.
   *
   * @param planned another object each time that the run has planned the job again
   */
  public synchronized Map<String, Standing> follow(
      JobDescription planned, Map<String, Long> commits) {
    if (planned != job) {
      job = planned;
      Map<String, Watched> before = new HashMap<>(tables);
      tables.clear();
      for (Write write : planned.writes()) {
        if (write.catalog() != null) {
          tables.put(write.name(), successor(write, before.get(write.name())));
        }
      }
    }
    // Several threads report, so a count may be older than the last.
    tables.forEach(
        (name, table) -> table.commits = Math.max(table.commits, commits.getOrDefault(name, 0L)));
    if (!tables.values().stream().allMatch(Watched::isCurrent)) {
      wake();
    }
    Map<String, Standing> standings = new LinkedHashMap<>();
    tables.forEach(
        (name, it) ->
            standings.put(name, new Standing(it.takenIn, it.isCurrent(), it.trouble, it.attempts)));
    return standings;
  }

  /** Ends the pause after a failure, since someone is waiting. */
  public synchronized void retryNow() {
    tables.values().forEach(table -> table.dueAt = System.nanoTime());
    notifyAll();
  }

  /** Waits that long at most for the tables that are not in trouble, and then ends. */
  public synchronized void close(Duration patience) {
    long deadline = System.nanoTime() + patience.toNanos();
    try {
      while (deadline - System.nanoTime() > 0
          && tables.values().stream().anyMatch(it -> !it.isCurrent() && it.trouble == null)) {
        TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    closed = true;
    notifyAll();
  }

  private static Watched successor(Write write, Watched earlier) {
    Watched next = new Watched(write);
    if (earlier != null) {
      next.trouble = earlier.trouble;
      next.attempts = earlier.attempts;
    }
    return next;
  }

  private void wake() {
    if (thread == null) {
      thread = new Thread(this::work, "hudijoin-catalog");
      // No interrupt ends a read from a socket, and the process must not wait for that.
      thread.setDaemon(true);
      thread.setContextClassLoader(CatalogSync.class.getClassLoader());
      thread.start();
    }
    notifyAll();
  }

  private void work() {
    for (List<Watched> due = awaitDue(); !due.isEmpty(); due = awaitDue()) {
      try (Registrar registrar = new Registrar()) {
        due.forEach(table -> attempt(table, registrar));
      }
    }
  }

  /** Empty once it is closed. */
  private synchronized List<Watched> awaitDue() {
    try {
      while (!closed) {
        long now = System.nanoTime();
        List<Watched> behind = tables.values().stream().filter(it -> !it.isCurrent()).toList();
        List<Watched> due = behind.stream().filter(it -> now - it.dueAt >= 0).toList();
        if (!due.isEmpty()) {
          return due;
        }
        long pause = behind.stream().mapToLong(it -> it.dueAt - now).min().orElse(Long.MAX_VALUE);
        TimeUnit.NANOSECONDS.timedWait(this, pause);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return List.of();
  }

  private void attempt(Watched table, Registrar registrar) {
    long commits;
    synchronized (this) {
      if (closed) {
        return;
      }
      commits = table.commits;
    }
    try {
      Outline outline = table.reader.read();
      if (!outline.saysTheSameAs(table.registered)) {
        table.registered = null;
        registrar.register(table.listing, outline);
        table.registered = outline;
        LOG.info("Table {} is current in {}", name(table), table.listing.address());
      }
      ended(table, commits, null);
    } catch (RuntimeException | LinkageError e) {
      Failure trouble = Failure.of(e, traces);
      if (ended(table, commits, trouble)) {
        LOG.warn("The catalog of table {} is behind", name(table), e);
      }
    }
  }

  /** Returns whether its trouble is news. */
  private synchronized boolean ended(Watched table, long commits, Failure trouble) {
    boolean news = !Objects.equals(trouble, table.trouble);
    table.attempts++;
    table.trouble = trouble;
    table.takenIn = trouble == null ? commits : table.takenIn;
    long longer = Math.max(LEAST_PAUSE.toNanos(), 2 * table.pauseNanos);
    table.pauseNanos = trouble == null ? 0 : Math.min(longer, MOST_PAUSE.toNanos());
    table.dueAt = System.nanoTime() + table.pauseNanos;
    notifyAll();
    return news;
  }

  private static String name(Watched table) {
    return table.listing.write().name();
  }
}
