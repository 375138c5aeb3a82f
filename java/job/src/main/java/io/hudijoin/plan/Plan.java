package io.hudijoin.plan;

import io.hudijoin.description.JobDescription;
import io.hudijoin.description.JobDescription.Write;
import java.util.Comparator;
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
  /** A table that the job writes. It shares sources with the tables of its generation alone. */
  public record Table(Write write, int generation, Node input) {
    public String name() {
      return write.name();
    }

    public <T extends Node> List<T> nodes(Class<T> type) {
      return input.walk().filter(type::isInstance).map(type::cast).distinct().toList();
    }
  }

  /** A source's id, made distinct for a generation. No table's name has the sign. */
  public static String inGeneration(String id, int generation) {
    return generation == 0 ? id : id + "@" + generation;
  }

  /** A table that holds a scan's rows as they are. One with the scan's own source is preferred. */
  public Optional<Table> mirror(Node.Scan scan) {
    return tables.stream()
        .filter(
            table ->
                table.input.equals(scan)
                    || table.input instanceof Node.MySqlScan other
                        && scan instanceof Node.MySqlScan own
                        && other.serverUuid().equals(own.serverUuid())
                        && other.table().equals(own.table()))
        .min(Comparator.comparing(table -> !table.input.equals(scan)));
  }

  public <T extends Node> List<T> nodes(Class<T> type) {
    return tables.stream().flatMap(table -> table.nodes(type).stream()).distinct().toList();
  }
}
