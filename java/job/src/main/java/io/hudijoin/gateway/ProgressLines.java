package io.hudijoin.gateway;

import io.hudijoin.codec.Json;
import io.hudijoin.status.Progress;
import io.hudijoin.status.RunState;
import io.hudijoin.status.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Tells how a run is going, in lines that also read well in a log. A thing gets a line only when
 * there is something new to say, and a table that the run leaves as it is gets none.
 */
public final class ProgressLines {
  private static final Duration BETWEEN_LINES = Duration.ofSeconds(2);

  /** Beyond so many, one line sums them up. */
  private static final int MOST_LISTED = 5;

  /** Is told whether a status may be a second old. */
  private final Function<Boolean, Status> statuses;

  private final boolean resumed;
  private final Map<String, String> said = new HashMap<>();
  private final Set<String> seen = new HashSet<>();
  private final Set<String> snapshots = new HashSet<>();
  private final Map<String, Long> commitsAtStart = new HashMap<>();
  private final List<String> news = new ArrayList<>();
  private long dueAt = System.nanoTime();

  ProgressLines(Function<Boolean, Status> statuses, boolean resumed) {
    this.statuses = statuses;
    this.resumed = resumed;
  }

  /** The new lines. Once the run has caught up, they also tell what it has read and written. */
  public String next(boolean caughtUp) {
    Status status = statuses.apply(!caughtUp);
    noteWhatIsLoaded(status);
    news.clear();
    if (status.state() == RunState.RESTARTING) {
      say("job", "Restarting from the last checkpoint, after: %s", status.error());
    } else if (status.state() == RunState.RUNNING && (caughtUp || System.nanoTime() - dueAt >= 0)) {
      dueAt = System.nanoTime() + BETWEEN_LINES.toNanos();
      if (status.activity() == Status.Activity.STALLED) {
        say("job", "Stalled: %s does not move.", status.stillPart());
      } else if (said.containsKey("job")) {
        say("job", "Running again.");
      }
      tellOfSources(status, caughtUp);
      status.tables().forEach(this::tellOfTable);
      tellOfCatalog(status);
      if (caughtUp) {
        tellOfCommits(status);
      }
    }
    return Json.print(news);
  }

  private void noteWhatIsLoaded(Status status) {
    for (Status.Source source : status.sources().values()) {
      // A small snapshot can be over before it is first seen.
      boolean isFresh = seen.add(source.name()) && !resumed;
      if (isFresh || inSnapshot(source)) {
        snapshots.add(source.name());
      }
    }
    for (Status.Table table : status.tables().values()) {
      boolean loads = !resumed || table.phase().equals("loading");
      commitsAtStart.putIfAbsent(table.counts().name(), loads ? -1 : table.counts().commits());
    }
  }

  private void tellOfSources(Status status, boolean caughtUp) {
    List<Status.Source> read =
        status.sources().values().stream().filter(it -> snapshots.contains(it.name())).toList();
    if (read.size() > MOST_LISTED) {
      tellOfSnapshot(read.size() + " MySQL tables", read);
    } else {
      read.forEach(source -> tellOfSnapshot(source.name(), List.of(source)));
    }
    for (var topic : status.topics().values()) {
      if (caughtUp || topic.rejected() > 0) {
        String line = "  topic %s: %,d records read, %,d rejected";
        say("topic " + topic.name(), line, topic.name(), topic.records(), topic.rejected());
      }
    }
  }

  private void tellOfSnapshot(String name, List<Status.Source> tables) {
    long rows = tables.stream().mapToLong(Status.Source::snapshotRows).sum();
    long all =
        tables.stream().mapToLong(it -> Math.max(it.snapshotRows(), it.estimatedRows())).sum();
    if (tables.stream().noneMatch(ProgressLines::inSnapshot)) {
      say("source " + name, "  %s: snapshot done, %,d rows", name, rows);
      // A table that is read later is then told of by itself.
      tables.forEach(table -> snapshots.remove(table.name()));
    } else if (rows > 0) {
      say("source " + name, "  %s: snapshot, %,d of about %,d rows", name, rows, all);
    }
  }

  private void tellOfTable(String name, Status.Table table) {
    Progress.Table counts = table.counts();
    if (counts.backfill() != null) {
      long rows = counts.backfill().rows();
      long all = counts.backfill().estimatedRows();
      String of = all == 0 ? "" : String.format(Locale.ROOT, " of about %,d", Math.max(rows, all));
      say("backfill " + name, "  %s: loading, %,d%s rows read from Hudi", name, rows, of);
    }
    if (table.paused() != null) {
      say("pause " + name, "  %s is PAUSED. %s", name, table.paused());
    } else if (table.phase().equals("dropped")) {
      say("pause " + name, "  %s is gone from MySQL, and keeps its rows.", name);
    } else if (said.containsKey("pause " + name)) {
      say("pause " + name, "  %s goes on, and is refilled.", name);
    }
    int held = counts.held().size();
    if (held > 0 || said.containsKey("held " + name)) {
      say("held " + name, "  %s: rows held back: %,d. `status` lists them.", name, held);
    }
    if (counts.stale() > 0) {
      say("stale " + name, "  %s: about %,d rows are STALE", name, counts.stale());
    }
    if (counts.contested() > 0) {
      String line = "  %s: %,d values of a unique key are held by several rows";
      say("contested " + name, line, name, counts.contested());
    }
  }

  private void tellOfCatalog(Status status) {
    Optional<String> why =
        status.tables().values().stream()
            .map(Status.Table::catalogError)
            .filter(Objects::nonNull)
            .findFirst();
    if (why.isPresent()) {
      say("catalog", "  The catalog is BEHIND. %s", why.get());
    } else if (said.containsKey("catalog")) {
      say("catalog", "  The catalog has caught up.");
    }
  }

  private void tellOfCommits(Status status) {
    List<Progress.Table> written =
        status.tables().values().stream()
            .map(Status.Table::counts)
            .filter(table -> table.commits() > commitsAtStart.get(table.name()))
            .toList();
    if (written.size() > MOST_LISTED) {
      say("written", "  %d tables written. `status` lists them.", written.size());
    }
    for (Progress.Table table : written) {
      String name = table.name();
      if (table.waiting() > 0) {
        String line = "  %s: at commit %,d, %,d waiting for a partner";
        say("table " + name, line, name, table.commits(), table.waiting());
      } else if (written.size() <= MOST_LISTED) {
        say("table " + name, "  %s: at commit %,d", name, table.commits());
      }
    }
  }

  private static boolean inSnapshot(Status.Source source) {
    return source.phase().equals("snapshot");
  }

  private void say(String about, String format, Object... values) {
    String line = String.format(Locale.ROOT, format, values);
    if (!line.equals(said.put(about, line))) {
      news.add(line);
    }
  }
}
