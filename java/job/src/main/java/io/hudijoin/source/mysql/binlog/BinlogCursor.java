package io.hudijoin.source.mysql.binlog;

import com.github.shyiko.mysql.binlog.GtidSet;
import com.github.shyiko.mysql.binlog.event.EventType;
import io.debezium.connector.mysql.GtidUtils;
import io.hudijoin.cut.Position;
import io.hudijoin.description.Primary;
import io.hudijoin.error.Cause;
import io.hudijoin.source.mysql.binlog.Event.File;
import io.hudijoin.source.mysql.server.ServerLookups;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.cdc.connectors.mysql.source.offset.BinlogOffset;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Where a resume would start: after the last whole transaction. One that was under way is read
 * again, which is harmless to upserts.
 *
 * <p>A resume goes by file and offset, which holds in every gtid_mode. Going by GTID would pass in
 * silence over files of transactions that have none, so it serves only where the offset cannot, as
 * after a failover.
 */
public final class BinlogCursor {
  private static final Logger LOG = LoggerFactory.getLogger(BinlogCursor.class);

  /** When the file was created. Without it, the offset may lag behind the GTIDs or lead them. */
  private static final String CREATED = "file_created";

  /** Format 1 put out an XA transaction's rows at its prepare. This says up to where it did. */
  private static final String UNCOMMITTED_BEFORE = "uncommitted_before";

  /** What MySQL had executed when rows were last read ahead of the cursor, as by a snapshot. */
  private static final String AHEAD = "gtids_ahead";

  /** The transaction that is under way, of which some rows may be out. */
  private static final String OPEN = "gtid_open";

  /** Is there between two transactions. */
  private static final String BETWEEN = "between";

  /** From this position on, no row that has been put out is newer than the position. */
  private static final String WHOLE_FROM = "whole_from";

  /** In its place, until the binlog is read: rows may have been put out up to the present. */
  private static final String PRESENT = "-1";

  /** When the last transaction was committed, in milliseconds since 1970. */
  private static final String COMMITTED_AT = "committed_at";

  private static final String GTIDS = BinlogOffset.GTID_SET_KEY;
  private static final long LARGEST_OFFSET = 0xffffffffL;

  private final BinlogOffset saved;
  private final Map<String, String> extras = new HashMap<>();
  private File file;
  private long offset;

  /** Null once a transaction has had no GTID. */
  private GtidSet gtids;

  private String openGtid;
  private boolean exact;
  private boolean between = true;
  private long committedAt;

  /** That of the server which is read. The offset has it from that server's first event on. */
  private long base;

  /** A replica may have logged what the job has read in another order, but not past this place. */
  private long inOrderFrom;

  private Map<String, ?> view;

  public BinlogCursor(BinlogOffset saved) {
    this.saved = saved;
    Map<String, String> keys = saved.getOffset();
    file = new File(saved.getFilename(), Long.parseLong(keys.getOrDefault(CREATED, "0")));
    offset = saved.getPosition();
    String read = saved.getGtidSet();
    gtids = read == null || read.isBlank() ? null : new GtidSet(read);
    String known =
        keys.containsKey(UNCOMMITTED_BEFORE)
            ? UNCOMMITTED_BEFORE
            : BinlogOffset.EVENTS_TO_SKIP_OFFSET_KEY;
    extras.put(known, keys.getOrDefault(known, "0"));
    Stream.of(AHEAD, WHOLE_FROM, BinlogPosition.BASE)
        .filter(keys::containsKey)
        .forEach(key -> extras.put(key, keys.get(key)));
    base = BinlogPosition.base(keys);
    committedAt = Long.parseLong(keys.getOrDefault(COMMITTED_AT, "0"));
  }

  /** Whether a record with this offset lies inside a transaction. */
  public static boolean isOpen(Map<String, ?> offset) {
    return !offset.containsKey(BETWEEN);
  }

  /** Whether rows may have been put out that are newer than a record with this offset. */
  public static boolean isAhead(Map<String, ?> offset) {
    return BinlogPosition.of(offset) < Long.parseLong(offset.get(WHOLE_FROM).toString());
  }

  /** A saved place, as a commit names it. */
  public static Position position(BinlogOffset place, String source, String server) {
    String time = place.getOffset().get(COMMITTED_AT);
    return new Position(
        source,
        server,
        place.getFilename(),
        place.getPosition(),
        place.getGtidSet(),
        time == null ? null : Long.valueOf(time));
  }

  /** Null if rows may have been read that are newer than any transaction which the offset names. */
  static String ahead(Map<String, String> keys) {
    return keys.containsKey(AHEAD) ? withOpen(keys.get(AHEAD), keys) : null;
  }

  private static String withOpen(String set, Map<String, String> keys) {
    return keys.containsKey(OPEN) ? set + "," + keys.get(OPEN) : set;
  }

  /** The same place, on a primary with that base. */
  static BinlogOffset on(Primary primary, BinlogOffset place) {
    Map<String, String> keys = new HashMap<>(place.getOffset());
    keys.put(BinlogPosition.BASE, "" + primary.base());
    return new BinlogOffset(keys);
  }

  /** The same place, for a source whose tables may hold later rows than it has put out itself. */
  static BinlogOffset behindItsRows(BinlogOffset place) {
    Map<String, String> keys = new HashMap<>(place.getOffset());
    keys.remove(AHEAD);
    keys.put(WHOLE_FROM, PRESENT);
    return new BinlogOffset(keys);
  }

  /** The saved place's file, or nothing if that is one of an earlier primary. */
  String savedFile() {
    return base == BinlogPosition.base(saved.getOffset()) ? saved.getFilename() : "";
  }

  /** A place to start from. {@code gtids} is null unless every transaction has one. */
  public static BinlogOffset at(File file, long offset, String gtids) {
    return BinlogOffset.builder()
        .setBinlogFilePosition(file.name(), offset)
        .setOffsetMap(Map.of(CREATED, "" + file.created(), UNCOMMITTED_BEFORE, "0"))
        .setOffsetMap(gtids == null ? Map.of() : Map.of(GTIDS, gtids))
        .build();
  }

  /** Connects at the saved place. */
  BinlogReader resume(Binlog binlog, Primary primary) throws IOException {
    ServerLookups server = binlog.server();
    Map<String, String> keys = saved.getOffset();
    if (gtids != null && (keys.containsKey(OPEN) || !keys.containsKey(AHEAD))) {
      extras.put(AHEAD, withOpen(server.global("gtid_executed"), keys));
    }
    boolean failedOver = base != primary.base();
    base = primary.base();
    settleWholeFrom(base + server.binlogEnd(), failedOver);
    boolean byOffset =
        gtids == null
            || !failedOver
                && file.created() != 0
                && server.binlogFiles().getOrDefault(file.name(), 0L) >= offset
            || !server.hasGtids();
    String at = binlog.config().hostname() + ":" + binlog.config().port();
    String by = byOffset ? "that position" : "the GTIDs " + gtids;
    LOG.info("Reading the binlog of {} from {}:{}, by {}", at, file.name(), offset, by);
    if (byOffset) {
      becomeExact(file.name(), offset, offset);
      return binlog.follow(file.name(), offset);
    }
    gtids = withEarlier(server);
    inOrderFrom = base == 0 ? 0 : server.binlogEnd();
    if (failedOver) {
      extras.remove(BinlogOffset.EVENTS_TO_SKIP_OFFSET_KEY);
      extras.put(UNCOMMITTED_BEFORE, "0");
    } else {
      readToFirstUnread(binlog);
    }
    return binlog.follow(gtids);
  }

  /**
   * Format 1 does not say, and may have saved its place inside the transaction that starts there.
   */
  private void settleWholeFrom(long end, boolean failedOver) {
    String known = extras.get(WHOLE_FROM);
    if (failedOver || PRESENT.equals(known)) {
      extras.put(WHOLE_FROM, "" + end);
    } else if (known == null) {
      extras.put(WHOLE_FROM, "" + Math.min(end, base + BinlogPosition.of(file.name(), offset) + 1));
    }
  }

  /**
   * MySQL refuses to send a transaction without a GTID on the way, where it would skip its file.
   */
  private void readToFirstUnread(Binlog binlog) throws IOException {
    long own = BinlogPosition.of(file.name(), 0);
    Optional<String> first =
        binlog.server().binlogFiles().keySet().stream()
            .filter(each -> BinlogPosition.of(each, 0) >= own)
            .findFirst();
    if (first.isEmpty()) {
      return;
    }
    try (BinlogReader reader = binlog.read(first.get(), Binlog.FIRST_EVENT)) {
      for (Event event = reader.next(); event != null; event = reader.next()) {
        if (event.isFirst() && !new GtidSet(event.gtid()).isContainedWithin(gtids)) {
          return;
        }
      }
    }
  }

  /** A job that began without GTIDs has not seen the first of them. */
  private GtidSet withEarlier(ServerLookups server) {
    var executed = new io.debezium.connector.mysql.GtidSet(server.global("gtid_executed"));
    var purged = new io.debezium.connector.mysql.GtidSet(server.global("gtid_purged"));
    var read = new io.debezium.connector.mysql.GtidSet(gtids.toString());
    return new GtidSet(GtidUtils.fixOldChannelsGtidSet(executed, purged, read).toString());
  }

  /** At the first event of a transaction. */
  void begin(Event first) {
    if (!exact && first.position() >= inOrderFrom) {
      becomeExact(first.file().name(), first.start(), first.end());
    }
    moveTo(first.file(), first.start());
    between = false;
    view = null;
    if (first.type() == EventType.GTID) {
      openGtid = first.gtid();
    } else {
      gtids = null;
    }
  }

  /** After the last event of a transaction, or one that is part of none. */
  void pass(Event event) {
    if (exact && isReplaced(event.file())) {
      throw Cause.SOURCE_REPLACED.refusal(
          "MySQL lacks changes that the job has read, as after a reset or a restore: its %s is another file than the one that the job read up to %d."
              .formatted(file.name(), offset),
          ResumePoint.IF_TRUSTED);
    }
    committedAt = between || event.millis() == 0 ? committedAt : event.millis();
    between = moveTo(event.file(), event.end());
    if (between && openGtid != null && gtids != null) {
      gtids.add(openGtid);
    }
    openGtid = null;
  }

  /** The rows of an XA transaction that starts before this position went out at its prepare. */
  long uncommittedBefore() {
    return Long.parseLong(extras.get(UNCOMMITTED_BEFORE));
  }

  boolean isBetweenTransactions() {
    return between;
  }

  /** What Flink CDC saves with each record. */
  Map<String, ?> offset() {
    if (view == null) {
      Map<String, Object> keys = new HashMap<>(extras);
      keys.put(BinlogOffset.BINLOG_FILENAME_OFFSET_KEY, file.name());
      keys.put(BinlogOffset.BINLOG_POSITION_OFFSET_KEY, offset);
      if (between) {
        keys.put(BETWEEN, true);
      }
      if (committedAt > 0) {
        keys.put(COMMITTED_AT, committedAt);
      }
      if (exact) {
        keys.put(CREATED, file.created());
      }
      if (gtids != null) {
        keys.put(GTIDS, gtids.toString());
      }
      if (gtids != null && openGtid != null) {
        keys.put(OPEN, openGtid);
      }
      view = keys;
    }
    return view;
  }

  private boolean isReplaced(File sent) {
    return sent.name().equals(file.name()) && file.created() != 0 && !sent.equals(file);
  }

  /** No reader can start past 4 GiB, so there the cursor waits for the next file. */
  private boolean moveTo(File to, long place) {
    if (place > LARGEST_OFFSET) {
      return false;
    }
    if (base != 0) {
      extras.put(BinlogPosition.BASE, "" + base);
    }
    file = to;
    offset = place;
    view = null;
    return true;
  }

  /** The next transaction starts at {@code start}, and has its first statement at {@code body}. */
  private void becomeExact(String name, long start, long body) {
    exact = true;
    if (extras.remove(BinlogOffset.EVENTS_TO_SKIP_OFFSET_KEY) != null) {
      boolean underWay = saved.getRestartSkipEvents() > 0;
      extras.put(UNCOMMITTED_BEFORE, "" + BinlogPosition.of(name, underWay ? body + 1 : start));
    }
  }
}
