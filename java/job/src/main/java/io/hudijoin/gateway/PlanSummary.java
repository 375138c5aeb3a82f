package io.hudijoin.gateway;

import io.hudijoin.deployment.JobDiff;
import io.hudijoin.deployment.TableAction;
import io.hudijoin.deployment.TableOutline;
import io.hudijoin.description.JobDescription;
import io.hudijoin.description.JobDescription.FromHudi;
import io.hudijoin.description.JobDescription.FromKafka;
import io.hudijoin.description.JobDescription.FromMySql;
import io.hudijoin.description.JobDescription.Input;
import io.hudijoin.description.JobDescription.Write;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** What the verb plan shows. Python's {@code Plan} says what the fields mean. */
record PlanSummary(Map<String, Table> tables, List<String> needsRebuild) {
  record Table(
      String name,
      String path,
      String action,
      String reason,
      List<String> key,
      Map<String, String> columns,
      List<String> inputs,
      List<Join> joins) {}

  record Join(
      String how,
      List<String> left,
      List<String> right,
      Map<String, String> on,
      Map<String, Double> ttlSeconds,
      String onStale) {}

  static PlanSummary of(JobDescription job, List<String> rebuild) throws IOException {
    PlanSummary summary = new PlanSummary(new LinkedHashMap<>(), new ArrayList<>());
    for (TableOutline table : TableOutline.of(new JobDiff(job, rebuild))) {
      // One that is left behind is no longer described.
      Optional<Input> input =
          job.writes().stream()
              .filter(write -> write.name().equals(table.name()))
              .map(Write::input)
              .findAny();
      summary.tables.put(
          table.name(),
          new Table(
              table.name(),
              table.path(),
              table.action().name().toLowerCase(Locale.ROOT),
              table.reason(),
              table.key(),
              table.columns(),
              input.map(each -> names(each, job)).orElse(List.of()),
              input.stream().flatMap(each -> joins(each, job)).toList()));
      if (table.action() == TableAction.Action.NEEDS_REBUILD) {
        summary.needsRebuild.add(table.name());
      }
    }
    return summary;
  }

  /** Each after those that feed it. */
  private static Stream<Join> joins(Input input, JobDescription job) {
    if (input instanceof JobDescription.Select select) {
      return joins(select.input(), job);
    } else if (input instanceof JobDescription.Where where) {
      return joins(where.input(), job);
    }
    if (!(input instanceof JobDescription.Join join)) {
      return Stream.empty();
    }
    Map<String, Double> ttls = new LinkedHashMap<>();
    ttls.put("left", join.ttlMillis() / 1000.0);
    ttls.put("right", join.rightTtlMillis() / 1000.0);
    ttls.values().removeIf(seconds -> seconds == 0);
    return Stream.concat(
        Stream.concat(joins(join.left(), job), joins(join.right(), job)),
        Stream.of(
            new Join(
                join.how(),
                names(join.left(), job),
                names(join.right(), job),
                join.on(),
                ttls,
                ttls.isEmpty() ? null : join.onStale())));
  }

  private static List<String> names(Input input, JobDescription job) {
    return input.leaves().map(leaf -> name(leaf, job)).filter(Objects::nonNull).distinct().toList();
  }

  /** Null for rejected records. */
  private static String name(Input leaf, JobDescription job) {
    if (leaf instanceof FromMySql table) {
      return table.database() + "." + table.table();
    } else if (leaf instanceof FromKafka topic) {
      return "topic " + topic.topic();
    } else if (leaf instanceof FromHudi table) {
      return job.writes().stream()
          .filter(write -> write.path().equals(table.path()))
          .map(Write::name)
          .findAny()
          .orElse(table.path());
    }
    return null;
  }
}
