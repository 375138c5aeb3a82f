package io.hudijoin.plan;

import io.hudijoin.description.JobDescription;
import io.hudijoin.description.JobDescription.Write;
import io.hudijoin.hudi.TableInfo;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.plan.visitors.Shapes;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A job with every column and key resolved.
 *
 * @param tables each after those that it reads
 * @param servers by the id of each MySQL source, the server that it reads
 * @param notices what the user should hear although the job can run
 */
public record Plan(
    JobDescription job,
    List<Table> tables,
    Map<String, JobDescription.Server> servers,
    List<String> notices) {
  /**
   * A table that the job writes. It starts on sources that only the tables of its generation share.
   */
  public record Table(Write write, int generation, Node input, Choices choices) {
    public String name() {
      return write.name();
    }

    /** Its Hudi table, which must have been created. */
    public TableSpec forWriting() {
      return new TableSpec(
          write.path(),
          TableInfo.planned(write.path()),
          write.compacts() ? compactWithin() : null,
          write.retainMillis(),
          write.options());
    }

    private Duration compactWithin() {
      Long millis = write.compactWithinMillis();
      return millis == null ? Duration.ofMinutes(5) : Duration.ofMillis(millis);
    }

    /** Whether its own sources can give all its rows again, whatever time has passed. */
    public boolean canReadAgain() {
      return nodes(Node.Scan.class).stream().allMatch(Node.Scan::canReadAgain);
    }

    /**
     * Whether a load puts out rows that are taken back later: those of an outer join that await
     * their partners, those of groups that are not whole yet, and the past versions in a topic. A
     * pair's keys may not be those that it had, either.
     */
    public boolean loadsInSteps() {
      return !canReadAgain()
          || !nodes(Node.Pair.class).isEmpty()
          || !nodes(Grouping.class).isEmpty()
          || nodes(Node.Star.class).stream()
              .anyMatch(star -> !star.arms().stream().allMatch(Node.Arm::required));
    }

    public <T extends Node> List<T> nodes(Class<T> type) {
      List<T> found = input.walk().filter(type::isInstance).map(type::cast).toList();
      // Hashing a node takes long, and this is asked of each table for each other.
      return found.size() < 2 ? found : found.stream().distinct().toList();
    }

    /**
     * Whether state that was saved under a shape fits it, given that its columns are as they were.
     * A select of all that a scan has is planned as the scan itself, so a source that gains or
     * loses a column can turn either shape into the other.
     */
    public boolean hasShape(String saved) {
      if (!(copied() instanceof Node.Scan scan)) {
        return saved.equals(input.shape());
      }
      String prefix = StreamPlanner.prefix(1);
      List<String> picked = input.schema().renamed(prefix::concat).names();
      Node.Calc select = new Node.Calc(name(), scan, prefix, List.of(), picked, input.schema());
      return saved.equals(scan.shape()) || saved.equals(select.shape());
    }

    /** The stream whose rows it holds as they are, in some or all of their columns. */
    private Node copied() {
      return input instanceof Node.Calc calc && calc.onlyPicks() ? calc.input() : input;
    }
  }

  /** A source's id, made distinct for a generation. No table's name has the sign. */
  public static String inGeneration(String id, int generation) {
    return generation == 0 ? id : id + "@" + generation;
  }

  public static String withoutGeneration(String id) {
    return id.replaceFirst("@\\d+$", "");
  }

  /** A shape once one MySQL source has taken over from another. */
  public static String moved(String shape, String from, String to) {
    return shape.replace(Shapes.ofSource(from), Shapes.ofSource(to));
  }

  /**
   * A table that holds a scan's rows as they are. That of a MySQL table may lack columns which no
   * repair reads. A whole one with the scan's own source is preferred.
   */
  public Optional<Table> mirror(Node.Scan scan) {
    return tables.stream()
        .filter(
            table ->
                table.input.equals(scan)
                    || table.copied() instanceof Node.MySqlScan other
                        && scan instanceof Node.MySqlScan own
                        && other.serverUuid().equals(own.serverUuid())
                        && other.table().equals(own.table())
                        && table.input.schema().names().containsAll(readBack(scan)))
        .min(Comparator.comparing(table -> !table.input.equals(scan)));
  }

  /** The job's table that a scan reads, unless another job or tool writes that. */
  public Optional<Table> writer(Node.HudiScan scan) {
    return tables.stream().filter(table -> table.name().equals(scan.writer())).findAny();
  }

  /** A table, after those of the job that it is made from. Each comes after those that it reads. */
  public List<Table> withInputs(Table table) {
    Map<String, Table> found = new LinkedHashMap<>();
    for (Node.HudiScan scan : table.nodes(Node.HudiScan.class)) {
      writer(scan).stream()
          .flatMap(read -> withInputs(read).stream())
          .forEach(each -> found.putIfAbsent(each.name(), each));
    }
    found.put(table.name(), table);
    return List.copyOf(found.values());
  }

  /** The ids of the job's sources that read one of its tables. */
  public List<String> readers(Table table) {
    return nodes(Node.HudiScan.class).stream()
        .filter(scan -> table.name().equals(scan.writer()))
        .map(Node.Scan::source)
        .toList();
  }

  private List<String> readBack(Node.Scan scan) {
    return nodes(Node.Star.class).stream()
        .flatMap(Node.Star::repaired)
        .filter(input -> input.inputs().equals(List.of(scan)))
        .flatMap(input -> ((Node.Calc) input).reads().stream())
        .toList();
  }

  public <T extends Node> List<T> nodes(Class<T> type) {
    return tables.stream().flatMap(table -> table.nodes(type).stream()).distinct().toList();
  }
}
