package io.hudijoin.plan;

import io.hudijoin.codec.Json;
import io.hudijoin.description.JobDescription;
import io.hudijoin.description.JobDescription.FromHudi;
import io.hudijoin.description.JobDescription.FromKafka;
import io.hudijoin.description.JobDescription.FromMySql;
import io.hudijoin.description.JobDescription.Input;
import io.hudijoin.description.JobDescription.RejectedRecords;
import io.hudijoin.description.JobDescription.Select;
import io.hudijoin.description.JobDescription.Server;
import io.hudijoin.description.JobDescription.Write;
import io.hudijoin.description.SourceTable;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Finding;
import io.hudijoin.error.Refusal;
import io.hudijoin.expression.Expression;
import io.hudijoin.expression.FlinkSql;
import io.hudijoin.hudi.Replacement;
import io.hudijoin.hudi.TableInfo;
import io.hudijoin.plan.Node.HudiScan;
import io.hudijoin.plan.Node.MySqlScan;
import io.hudijoin.plan.Node.Star;
import io.hudijoin.plan.types.Declared;
import io.hudijoin.plan.types.MySqlTypes;
import io.hudijoin.plan.types.TopicColumns;
import io.hudijoin.row.Schema;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Resolves a description into a plan. It reads the tables of other jobs, and writes nothing. */
public final class Planner {
  private final JobDescription job;
  private final Expression.Compiler compiler;
  private final Function<String, Precedent> precedents;
  private final Map<String, Plan.Table> planned = new LinkedHashMap<>();
  private final Map<String, Server> servers = new TreeMap<>();
  private final Map<String, Node.KafkaScan> topicScans = new TreeMap<>();
  private final Set<String> underWay = new LinkedHashSet<>();
  private final Set<String> notices = new LinkedHashSet<>();

  private Planner(
      JobDescription job, Expression.Compiler compiler, Function<String, Precedent> precedents) {
    this.job = job;
    this.compiler = compiler;
    this.precedents = precedents;
  }

  /** The plan of a job that starts from nothing. */
  public static Plan plan(JobDescription job) {
    return plan(job, new FlinkSql(), any -> Precedent.NONE);
  }

  /** {@code precedents} gives that of each table by its name. */
  public static Plan plan(
      JobDescription job, Expression.Compiler compiler, Function<String, Precedent> precedents) {
    Planner planner = new Planner(job, compiler, precedents);
    job.skipped()
        .forEach(each -> planner.notices.add(new Finding(each.found(), each.fix()).toString()));
    job.writes().forEach(planner::table);
    List<Plan.Table> tables = List.copyOf(planner.planned.values());
    Plan plan = new Plan(job, tables, planner.servers, List.copyOf(planner.notices));
    for (Plan.Table table : tables) {
      Stream<Node> repaired = table.nodes(Star.class).stream().flatMap(Star::repaired);
      blaming(table.write(), () -> repaired.forEach(input -> requireMirror(plan, table, input)));
    }
    return plan;
  }

  private Plan.Table table(Write write) {
    if (!planned.containsKey(write.name())) {
      if (!underWay.add(write.name())) {
        String found = "Table " + write.name() + " is made from itself, through " + underWay + ".";
        throw Cause.INVALID_JOB.refusal(found, "write the result under another name.");
      }
      blaming(write, () -> planned.put(write.name(), planTable(write)));
      underWay.remove(write.name());
    }
    return planned.get(write.name());
  }

  private static void blaming(Write write, Runnable planning) {
    try {
      planning.run();
    } catch (Refusal refusal) {
      throw Declared.inScript(write.declared(), refusal).about(write.name());
    }
  }

  private Plan.Table planTable(Write write) {
    Precedent precedent = precedents.apply(write.name());
    if (precedent.mode() == Precedent.Mode.PAUSED) {
      Schema stored = TableInfo.planned(write.path()).schema();
      Node nothing = new Node.Paused(Node.Paused.id(write.name()), write.path(), stored);
      return new Plan.Table(write, precedent.generation(), nothing, precedent.choices());
    }
    Map<Input, Node.Scan> scans = new LinkedHashMap<>();
    for (Input leaf : write.input().leaves().toList()) {
      scans.put(leaf, scan(read(leaf, write), precedent));
    }
    boolean reloads = precedent.mode() == Precedent.Mode.LOADING || job.canReadAgain(write);
    Write storable =
        write.declared() == null && scans.get(write.input()) instanceof MySqlScan whole
            ? respelt(write, whole)
            : write;
    return new TablePlanner(storable, precedent, reloads, scans, compiler).plan(notices);
  }

  /** A mirror has no select() in which its author could have renamed a column. */
  private Write respelt(Write mirror, MySqlScan scan) {
    Map<String, String> spellings = scan.table().spellings();
    if (spellings.isEmpty()) {
      return mirror;
    }
    List<Select.Item> items = new ArrayList<>();
    for (String name : scan.schema().names()) {
      String quoted = name.contains("`") ? name : "`" + name + "`";
      items.add(new Select.Item(spellings.getOrDefault(name, name), quoted));
    }
    notices.add(
        spellings.entrySet().stream()
            .map(each -> "`%s` as %s".formatted(each.getKey(), each.getValue()))
            .collect(Collectors.joining(", ", "Table " + mirror.name() + " has the column ", ".")));
    Map<?, ?> select = Json.parse(Json.print(new Select(mirror.input(), items)), Map.class);
    return Json.with(mirror, "input", select);
  }

  /** What a table reads for one of its inputs. A refill has put a topic's mirror in its place. */
  private Input read(Input leaf, Write write) {
    return Optional.of(leaf)
        .filter(FromKafka.class::isInstance)
        .flatMap(topic -> job.mirrorOf(topic, write))
        .map(Write::path)
        .filter(precedents.apply(write.name()).standIns()::contains)
        .<Input>map(FromHudi::new)
        .filter(mirror -> write.input().leaves().noneMatch(mirror::equals))
        .orElse(leaf);
  }

  private Node.Scan scan(Input input, Precedent precedent) {
    int generation = precedent.generation();
    if (input instanceof FromKafka topic) {
      return topicScans.computeIfAbsent(
          sourceId(topic, generation), source -> TopicColumns.scan(source, topic, compiler));
    } else if (input instanceof RejectedRecords rejects) {
      return scan(rejects);
    }
    return input instanceof FromMySql from
        ? scan(from, precedent)
        : scan((FromHudi) input, generation);
  }

  private MySqlScan scan(FromMySql from, Precedent precedent) {
    Server server = one(job.servers(), each -> each.id().equals(from.server()));
    SourceTable table =
        one(
            server.tables(),
            each -> each.database().equals(from.database()) && each.name().equals(from.table()));
    String source = precedent.source(sourceId(server));
    servers.put(source, server);
    return new MySqlScan(
        source, from, server.uuid(), table, MySqlTypes.schema(table, from.metadata()));
  }

  private static <T> T one(List<T> all, Predicate<T> wanted) {
    return all.stream().filter(wanted).findAny().orElseThrow();
  }

  /** Unlike the description's id, it stays when the job gains or loses another server. */
  private String sourceId(Server server) {
    String start = server.uuid().split("-")[0];
    List<Server> alike = job.servers().stream().filter(it -> it.uuid().startsWith(start)).toList();
    int earlierLogins = alike.indexOf(server);
    return "mysql-" + start + (earlierLogins == 0 ? "" : "-" + earlierLogins);
  }

  /**
   * Its options and its start may change. A second way to read one topic has a source of its own.
   */
  private String sourceId(FromKafka topic, int generation) {
    int earlier =
        job.writes().stream()
            .sorted(Comparator.comparing(Write::name))
            .flatMap(Planner::topics)
            .filter(each -> each.topic().equals(topic.topic()))
            .distinct()
            .toList()
            .indexOf(topic);
    return Plan.inGeneration(
        "topic:" + topic.topic() + (earlier == 0 ? "" : "#" + earlier), generation);
  }

  private Node.Rejects scan(RejectedRecords rejects) {
    Set<String> feeds = new TreeSet<>();
    for (Write write : job.writes()) {
      Precedent precedent = precedents.apply(write.name());
      topics(write)
          .filter(topic -> rejects.table().equals(topic.rejects()))
          .filter(topic -> precedent.mode() != Precedent.Mode.PAUSED && read(topic, write) == topic)
          .forEach(topic -> feeds.add(sourceId(topic, precedent.generation())));
    }
    return new Node.Rejects("rejects:" + rejects.table(), rejects.table(), List.copyOf(feeds));
  }

  private static Stream<FromKafka> topics(Write write) {
    return write.input().leaves().filter(FromKafka.class::isInstance).map(FromKafka.class::cast);
  }

  private HudiScan scan(FromHudi from, int generation) {
    String path = from.path();
    for (Write write : job.writes()) {
      if (write.path().equals(path)) {
        if (table(write).input() instanceof Node.Paused && Replacement.isUnderWay(path)) {
          String found = "Table %s was paused while its rows were being replaced.";
          throw Cause.DEFINITION_CHANGED.refusal(found.formatted(write.name()), "let it go on.");
        }
        String source = Plan.inGeneration("read:" + write.name(), generation);
        return new HudiScan(source, path, write.name(), table(write).input().schema());
      }
    }
    TableInfo info = TableInfo.findAny(path).orElse(null);
    if (info == null) {
      String found =
          "The job reads " + path + ", but does not write it, and there is no Hudi table.";
      String fix =
          "check the name, add a job.write() for it, or start the job that writes it first.";
      throw Cause.TABLE_MISSING.refusal(found, fix).about(path);
    } else if (info.schema().key().isEmpty()) {
      String found =
          "The table %s has no columns as its record key, so its changes cannot be told apart.";
      String fix = "write it with hoodie.datasource.write.recordkey.field, or with a PRIMARY KEY.";
      throw Cause.SOURCE_SETTING.refusal(found.formatted(path), fix).about(path);
    }
    String source = Plan.inGeneration("read:" + info.name() + "#" + info.id(), generation);
    return new HudiScan(source, path, null, info.schema());
  }

  private static void requireMirror(Plan plan, Plan.Table table, Node retiring) {
    Node rows = retiring instanceof Node.Calc calc ? calc.input() : retiring;
    Faults faults = new Faults("Table " + table.name());
    String accept = ", or accept stale rows with on_stale=\"report\".";
    if (!(rows instanceof Node.Scan scan)) {
      throw faults.of(
          "has a TTL on the result of a join, which has no mirror to repair stale rows from.",
          "write that result to a table and join job.read() of it" + accept);
    } else if (scan instanceof HudiScan || plan.mirror(scan).isPresent()) {
      return;
    }
    throw scan.canReadAgain()
        ? faults.of(
            "has a TTL, but " + scan.name() + " has no mirror to repair stale rows from.",
            "mirror it whole with job.write()" + accept)
        : faults.of(
            "has a TTL, but no mirror of the topic %s is loaded along with it, to repair stale rows from."
                .formatted(scan.name()),
            "write the topic to a table and join job.read() of it" + accept);
  }
}
