package io.hudijoin.deployment;

import io.hudijoin.codec.Json;
import io.hudijoin.deployment.TableAction.Action;
import io.hudijoin.description.JobDescription;
import io.hudijoin.description.JobDescription.Server;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Failure;
import io.hudijoin.error.Refusal;
import io.hudijoin.expression.Expression;
import io.hudijoin.plan.Choices;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Plan;
import io.hudijoin.plan.Planner;
import io.hudijoin.plan.Precedent;
import io.hudijoin.sink.hudi.Refill;
import io.hudijoin.storage.Location;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The file job.json: what the job's saved state was made by.
 *
 * @param generation the highest that a table has had since the job last started over
 * @param cleanup what a run has begun to delete, so the next must finish that
 * @param history oldest first
 */
public record Deployment(
    int format,
    String id,
    int generation,
    Map<String, Table> tables,
    Cleanup cleanup,
    JobDescription description,
    List<Event> history) {
  static final int FORMAT = 2;

  /** A job record of format 1 has no history. */
  public Deployment {
    history = history == null ? List.of() : history;
  }

  /**
   * A written table.
   *
   * @param shape all that its saved state depends on
   * @param scans the id of the source of each table that it is made from, by that table's shape
   * @param reads the folders of the Hudi tables among those
   * @param refilledSince null unless a {@link Refill} is under way
   * @param choices null in the record of a release that stored none
   * @param paused why it is, or null. A paused table has no state but its sink's, and the other
   *     fields say what it was last made from
   */
  record Table(
      int generation,
      String shape,
      Map<String, String> scans,
      List<String> reads,
      String refilledSince,
      Choices choices,
      Failure paused) {
    static Table of(Plan.Table table, String refilledSince) {
      Map<String, String> scans = new TreeMap<>();
      table.nodes(Node.Scan.class).forEach(scan -> scans.put(scan.shape(), scan.source()));
      return new Table(
          table.generation(),
          table.input().shape(),
          scans,
          table.nodes(Node.HudiScan.class).stream().map(Node.HudiScan::path).toList(),
          refilledSince,
          table.choices(),
          null);
    }

    Table pausedBy(Failure why) {
      return new Table(generation, shape, scans, reads, null, choices, why);
    }

    Precedent precedent(Precedent.Mode mode, Choices kept) {
      return new Precedent(mode, generation, kept, scans.values(), reads);
    }

    /** Once one source reads for it in place of another. */
    Table moved(String from, String to) {
      Map<String, String> now = new TreeMap<>();
      scans.forEach((scan, id) -> now.put(Plan.moved(scan, from, to), id.equals(from) ? to : id));
      return new Table(
          generation, Plan.moved(shape, from, to), now, reads, refilledSince, choices, paused);
    }

    /** Then the new source may be the wrong one, such as an empty replica or a test's database. */
    boolean swapsSourceOf(Table was) {
      return !scans.keySet().containsAll(was.scans.keySet())
          && !was.scans.keySet().containsAll(scans.keySet());
    }
  }

  /**
   * What to delete before a run.
   *
   * @param parts the ids of sources, joins and sinks, whose state and notes go
   * @param tables the names of the tables that are made anew
   */
  record Cleanup(Set<String> parts, Set<String> tables) {
    static final Cleanup NONE = new Cleanup(Set.of(), Set.of());

    /** Whether an operator's uid, or a note's id, is that of one of the parts. */
    boolean covers(String id) {
      return parts.stream().anyMatch(part -> isOf(part, id));
    }
  }

  /**
   * A refill or a pause that a run has begun, or a failover that it has followed.
   *
   * @param at in milliseconds since 1970
   */
  public record Event(long at, Action action, List<String> tables, String reason) {
    private static final int MOST_KEPT = 20;

    /** With one more for each reason among the actions. */
    static List<Event> after(List<Event> earlier, Map<String, TableAction> begun, long now) {
      Map<TableAction, List<String>> tables = new LinkedHashMap<>();
      begun.forEach(
          (name, action) -> tables.computeIfAbsent(action, any -> new ArrayList<>()).add(name));
      List<Event> all = new ArrayList<>(earlier);
      tables.forEach((each, names) -> all.add(new Event(now, each.action(), names, each.reason())));
      return List.copyOf(all.subList(Math.max(0, all.size() - MOST_KEPT), all.size()));
    }
  }

  public static boolean isOf(String part, String id) {
    return id.equals(part) || id.startsWith(part + ":") || id.startsWith(part + "/");
  }

  /** That of a job which has never run, if there is no file. */
  public static Deployment read(Location record) {
    Deployment stored = Json.read(file(record), Deployment.class).orElse(null);
    if (stored == null) {
      return new Deployment(
          FORMAT, UUID.randomUUID().toString(), 0, Map.of(), Cleanup.NONE, null, null);
    } else if (stored.format > FORMAT) {
      throw Refusal.laterFormat("The record of the job in " + record);
    }
    return stored;
  }

  public Plan plan(Expression.Compiler compiler) {
    Function<Table, Precedent> precedent =
        table ->
            table.precedent(
                table.paused == null ? Precedent.Mode.AS_DEPLOYED : Precedent.Mode.PAUSED,
                table.choices);
    return Planner.plan(description, compiler, precedent.compose(tables::get));
  }

  /** Why each paused table is. */
  public Map<String, Failure> paused() {
    Map<String, Failure> paused = new TreeMap<>();
    tables.forEach((name, table) -> paused.put(name, table.paused));
    paused.values().removeIf(Objects::isNull);
    return paused;
  }

  /** The paused tables that are no fault: a mirror() found them, and MySQL no longer has them. */
  public Set<String> dropped() {
    Map<String, Failure> paused = paused();
    paused.values().removeIf(why -> why.cause() != Cause.DROPPED);
    return paused.keySet();
  }

  /**
   * By table. Those that were not stored follow from the description, if it can still be planned.
   */
  Map<String, Choices> choices(Expression.Compiler compiler) {
    Map<String, Choices> choices = new HashMap<>();
    tables.forEach((name, table) -> choices.put(name, table.choices));
    if (choices.containsValue(null)) {
      try {
        plan(compiler).tables().forEach(table -> choices.put(table.name(), table.choices()));
      } catch (Refusal sourceHasChanged) {
        return Map.of();
      }
    }
    return choices;
  }

  boolean knowsServersOf(Plan.Table table) {
    List<String> known = description.servers().stream().map(Server::uuid).toList();
    return table.nodes(Node.MySqlScan.class).stream()
        .allMatch(scan -> known.contains(scan.serverUuid()));
  }

  boolean isOnPrimaryOf(Server now) {
    return description.servers().stream().anyMatch(was -> was.primary().equals(now.primary()));
  }

  /** The ids of the sources that have saved state. */
  Set<String> sources() {
    Set<String> ids = new TreeSet<>();
    tables.values().forEach(table -> ids.addAll(table.scans.values()));
    return ids;
  }

  /** The ids of a table's sources, and then of those of the job's tables that it reads. */
  Stream<String> sourcesBehind(String table) {
    Stream<String> read =
        description.writes().stream()
            .filter(write -> tables.get(table).reads.contains(write.path()))
            .map(JobDescription.Write::name);
    return Stream.concat(Stream.of(table), read)
        .flatMap(name -> tables.get(name).scans.values().stream());
  }

  /** How a job describes one of its tables. */
  static JobDescription.Write write(JobDescription description, String table) {
    return description.writes().stream()
        .filter(write -> write.name().equals(table))
        .findAny()
        .orElseThrow();
  }

  void save(Location record) {
    Json.writeSynced(file(record), this);
  }

  /** The tables of one source go on from another, and its own state is to go. */
  Deployment merged(String from, String into) {
    Map<String, Table> moved = new TreeMap<>(tables);
    moved.replaceAll((name, table) -> table.moved(from, into));
    Set<String> parts = new TreeSet<>(cleanup.parts);
    parts.add(from);
    Cleanup more = new Cleanup(parts, cleanup.tables);
    return new Deployment(format, id, generation, moved, more, description, history);
  }

  /** False while a run is bringing the record in line with it. */
  public boolean hasNoCleanup() {
    return cleanup.equals(Cleanup.NONE);
  }

  Deployment cleaned() {
    return new Deployment(format, id, generation, tables, Cleanup.NONE, description, history);
  }

  private static Location file(Location record) {
    return record.resolve("job.json");
  }
}
