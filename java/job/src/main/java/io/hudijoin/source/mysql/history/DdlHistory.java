package io.hudijoin.source.mysql.history;

import io.hudijoin.source.mysql.binlog.Binlog;
import io.hudijoin.source.mysql.ddl.Milestone;
import io.hudijoin.source.mysql.ddl.Milestone.Kind;
import io.hudijoin.source.mysql.server.ServerLookups;
import io.hudijoin.source.mysql.statement.Tokens;
import io.hudijoin.source.mysql.table.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/**
 * The DDL before and after a place in the binlog. The server tells only how things are now, and
 * this tells whether that held at the place too. No part of the binlog is listed twice in a row.
 */
final class DdlHistory {
  private static final long MOST_BYTES_BACK = 1L << 30;
  private static final Pattern DDL = Pattern.compile("(?i)CREATE|ALTER|DROP|RENAME");

  /** The server lists a statement's bytes as UTF-8, whichever character set they are in. */
  private static final Pattern GARBLED = Pattern.compile("[?\\x{fffd}]");

  /** Between two events. */
  record Place(String file, long position) {
    @Override
    public String toString() {
      return file + ":" + position;
    }
  }

  private record Entry(long position, Milestone milestone) {}

  /** What is known of a file, between two positions. */
  private record Stretch(long start, long end, List<Entry> entries) {}

  private final ServerLookups server;
  private final UnaryOperator<TableName> canonical;
  private final Map<String, Stretch> stretches = new HashMap<>();

  DdlHistory(ServerLookups server, UnaryOperator<TableName> canonical) {
    this.server = server;
    this.canonical = canonical;
  }

  /** Whether one of these may have happened to a table or database from a place on. */
  boolean happensAfter(Place place, TableName table, Kind... kinds) {
    Map<String, Long> sizes = sizes();
    List<String> files = new ArrayList<>(sizes.keySet());
    if (!files.contains(place.file)) {
      return true;
    }
    for (String file : files.subList(files.indexOf(place.file), files.size())) {
      long start = file.equals(place.file) ? place.position : Binlog.FIRST_EVENT;
      for (Milestone each : between(file, start, sizes.get(file))) {
        if (List.of(kinds).contains(each.kind()) && concerns(each, table)) {
          return true;
        }
      }
    }
    return false;
  }

  /** Whether the binlog shows a table being created, and that it has no trigger at a place. */
  boolean showsWithoutTriggers(Place place, TableName table) {
    Map<String, Long> sizes = sizes();
    List<String> files = new ArrayList<>(sizes.keySet());
    Set<String> dropped = new HashSet<>();
    TableName name = table;
    long bytes = 0;
    for (int i = files.indexOf(place.file); i >= 0 && bytes < MOST_BYTES_BACK; i--) {
      String file = files.get(i);
      long end = file.equals(place.file) ? place.position : sizes.get(file);
      bytes += end;
      List<Milestone> milestones = between(file, Binlog.FIRST_EVENT, end);
      for (int back = milestones.size() - 1; back >= 0; back--) {
        Milestone each = milestones.get(back);
        if (each.kind() == Kind.ALTERED || !concerns(each, name)) {
          continue;
        }
        boolean certain = canonical.apply(each.table()).equals(name);
        if (each.kind() == Kind.TRIGGER_DROPPED) {
          dropped.add(each.trigger());
        } else if (each.was() != null && certain) {
          name = canonical.apply(each.was());
          // That the old name is free is the same step.
          back--;
        } else if (each.kind() != Kind.TRIGGER_CREATED || !dropped.remove(each.trigger())) {
          return each.kind() == Kind.CREATED && certain;
        }
      }
    }
    return false;
  }

  private boolean concerns(Milestone milestone, TableName table) {
    TableName named = canonical.apply(milestone.table());
    boolean wholeDatabase = named.namesDatabase() && milestone.kind() != Kind.ALTERED;
    return mayBe(named.database(), table.database())
        && (wholeDatabase || mayBe(named.table(), table.table()));
  }

  private static boolean mayBe(String listed, String name) {
    return listed.equals(name) || GARBLED.matcher(listed).find();
  }

  private Map<String, Long> sizes() {
    Map<String, Long> sizes = server.binlogFiles();
    stretches.keySet().retainAll(sizes.keySet());
    return sizes;
  }

  private List<Milestone> between(String file, long from, long to) {
    long start = Math.max(from, Binlog.FIRST_EVENT);
    Stretch known = stretches.remove(file);
    if (known == null || start < known.start || start > known.end) {
      known = new Stretch(start, start, new ArrayList<>());
    }
    List<Entry> entries = known.entries;
    long end = known.end;
    if (end < to) {
      end = server.binlogStatements(file, end, (sql, at) -> note(at, sql, entries));
    }
    stretches.put(file, new Stretch(known.start, end, entries));
    return entries.stream()
        .filter(each -> each.position >= start && each.position < to)
        .map(Entry::milestone)
        .toList();
  }

  private static void note(long position, String statement, List<Entry> entries) {
    if (statement != null && DDL.matcher(statement).find()) {
      Tokens sql = Tokens.of(statement, 0);
      String database = sql.take("USE") ? sql.next() : "";
      Milestone.of(sql, database).forEach(each -> entries.add(new Entry(position, each)));
    }
  }
}
