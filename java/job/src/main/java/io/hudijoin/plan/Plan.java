package io.hudijoin.plan;

import io.hudijoin.description.JobDescription;
import io.hudijoin.description.JobDescription.Write;
import java.util.List;
import java.util.Optional;

/**
 * A job with every column and key resolved.
 *
 * @param tables each after those that it reads
 * @param notices what the user should hear although the job can run
 */
public record Plan(JobDescription job, List<Table> tables, List<String> notices) {
  /** A table that the job writes. */
  public record Table(Write write, Node input) {
    public String name() {
      return write.name();
    }

    public <T extends Node> List<T> nodes(Class<T> type) {
      return input.walk().filter(type::isInstance).map(type::cast).distinct().toList();
    }
  }

  /** The table that holds a scan's rows as they are, if the job writes one. */
  public Optional<Table> mirror(Node.Scan scan) {
    return tables.stream().filter(table -> table.input.equals(scan)).findFirst();
  }

  public <T extends Node> List<T> nodes(Class<T> type) {
    return tables.stream().flatMap(table -> table.nodes(type).stream()).distinct().toList();
  }
}
