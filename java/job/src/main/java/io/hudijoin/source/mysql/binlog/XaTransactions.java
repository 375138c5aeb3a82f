package io.hudijoin.source.mysql.binlog;

import com.github.shyiko.mysql.binlog.event.EventType;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.util.function.ThrowingConsumer;

/**
 * MySQL logs an XA transaction's events at its prepare, and later only its id and its outcome. This
 * gives the events back: from memory, or else from the binlog. So a checkpoint holds none of them.
 */
final class XaTransactions {
  private static final long MOST_HELD_BYTES = 16L << 20;
  private static final int OVERHEAD_BYTES = 100;

  enum Verb {
    START,
    END,
    PREPARE,
    COMMIT,
    ROLLBACK,
    /** The event is no step of XA. */
    NONE
  }

  /** {@code xid} is null for the transaction whose events have just come. */
  record Step(Verb verb, String xid) {
    private static final Step NONE = new Step(Verb.NONE, null);

    /** The server writes these statements itself, always in one form. */
    private static final Pattern STATEMENT =
        Pattern.compile("XA (START|END|COMMIT|ROLLBACK) (X'\\w*',X'\\w*',-?\\d+).*");

    static Step of(Event event, boolean inside) throws IOException {
      if (event.type() == EventType.XA_PREPARE) {
        boolean onePhase = event.body()[0] != 0;
        return new Step(onePhase ? Verb.COMMIT : Verb.PREPARE, null);
      } else if (event.type() != EventType.QUERY) {
        return NONE;
      }
      String sql = new String(event.query().sql(), StandardCharsets.ISO_8859_1);
      Matcher xa = STATEMENT.matcher(sql);
      if (xa.matches()) {
        return new Step(Verb.valueOf(xa.group(1)), xa.group(2));
      }
      return inside && sql.equals("ROLLBACK") ? new Step(Verb.ROLLBACK, null) : NONE;
    }
  }

  /** One transaction. Its {@code events} are null unless they are all in memory. */
  static final class Branch {
    private final Event start;
    private List<Event> events;
    private long bytes;

    private Branch(Event start, List<Event> events) {
      this.start = start;
      this.events = events;
    }

    long position() {
      return start.position();
    }
  }

  private final Binlog binlog;
  private final Map<String, Branch> undecided = new HashMap<>();
  private String openXid;
  private long heldBytes;

  /** Every undecided transaction that starts at or after this position is known. */
  private long knownFrom = Long.MAX_VALUE;

  XaTransactions(Binlog binlog) {
    this.binlog = binlog;
  }

  /** Whether the events that come now are those of an XA transaction. */
  boolean isOpen() {
    return openXid != null;
  }

  void start(String xid, Event start) {
    openXid = xid;
    release(undecided.put(xid, new Branch(start, new ArrayList<>())));
  }

  void hold(Event event) {
    Branch branch = undecided.get(openXid);
    if (branch.events != null) {
      branch.events.add(event);
      branch.bytes += event.body().length + OVERHEAD_BYTES;
      heldBytes += event.body().length + OVERHEAD_BYTES;
      if (heldBytes > MOST_HELD_BYTES) {
        release(branch);
        branch.events = null;
      }
    }
  }

  void prepare() {
    openXid = null;
  }

  /** Ends a transaction whose events are not needed. */
  void forget(Step outcome) {
    release(undecided.remove(xid(outcome)));
    openXid = null;
  }

  /** Ends a transaction, which is looked for if it began before the binlog was opened. */
  Branch take(Step outcome, Event at) throws IOException {
    String xid = xid(outcome);
    if (!undecided.containsKey(xid)) {
      search(xid, at);
    }
    Branch branch = undecided.get(xid);
    if (branch == null || branch.events == null && !isKept(branch)) {
      throw Cause.HISTORY_LOST.refusal(
          "The XA transaction %s ends in %s at %d, and MySQL has purged the binlog with its rows."
              .formatted(xid, at.file().name(), at.start()),
          Refusal.REFILL_ALL + " Keep the binlog for longer than a transaction stays prepared.");
    }
    forget(outcome);
    return branch;
  }

  void replay(Branch branch, ThrowingConsumer<Event, IOException> out) throws IOException {
    if (branch.events != null) {
      for (Event event : branch.events) {
        out.accept(event);
      }
      return;
    }
    try (BinlogReader reader = binlog.read(branch.start.file().name(), branch.start.start())) {
      boolean inside = false;
      for (Event event = reader.next(); event != null; event = reader.next()) {
        Verb verb = Step.of(event, inside).verb;
        if (verb == Verb.PREPARE || verb == Verb.COMMIT) {
          return;
        } else if (verb == Verb.NONE && inside) {
          out.accept(event);
        }
        inside |= verb == Verb.START;
      }
    }
    throw new IOException("The binlog ends inside an XA transaction");
  }

  /** Goes back a file at a time. The others that are undecided there will be asked for next. */
  private void search(String xid, Event outcome) throws IOException {
    knownFrom = Math.min(knownFrom, outcome.position());
    List<String> files = new ArrayList<>(binlog.server().binlogFiles().keySet());
    for (int i = files.size() - 1; i >= 0 && !undecided.containsKey(xid); i--) {
      long first = BinlogPosition.of(files.get(i), Binlog.FIRST_EVENT);
      if (first < knownFrom) {
        undecidedIn(files.get(i)).forEach(undecided::putIfAbsent);
        knownFrom = first;
      }
    }
  }

  private Map<String, Branch> undecidedIn(String file) throws IOException {
    Map<String, Branch> found = new HashMap<>();
    String open = null;
    try (BinlogReader reader = binlog.read(file, Binlog.FIRST_EVENT)) {
      for (Event event = reader.next();
          event != null && event.position() < knownFrom;
          event = reader.next()) {
        Step step = Step.of(event, open != null);
        if (step.verb == Verb.START) {
          open = step.xid;
          found.put(open, new Branch(event, null));
        } else if (step.verb == Verb.COMMIT || step.verb == Verb.ROLLBACK) {
          found.remove(step.xid == null ? open : step.xid);
        }
        open = event.isFirst() ? null : open;
      }
    }
    return found;
  }

  private boolean isKept(Branch branch) {
    return binlog.server().binlogFiles().containsKey(branch.start.file().name());
  }

  private String xid(Step outcome) {
    return outcome.xid == null ? openXid : outcome.xid;
  }

  private void release(Branch branch) {
    if (branch != null) {
      heldBytes -= branch.bytes;
      branch.bytes = 0;
    }
  }
}
