package io.hudijoin.source;

import io.hudijoin.description.Credentials;
import io.hudijoin.description.JobDefinition;
import io.hudijoin.description.JobDescription;
import io.hudijoin.description.JobDescription.Input;
import io.hudijoin.error.Findings;
import io.hudijoin.plan.Plan;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.storage.Location;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A kind of system that a job reads. It holds no state, and is listed in {@link Sources}. Each
 * method passes over what belongs to other kinds. Secrets go by the ids in the job's description.
 */
public interface SourceKind {
  /** Adds what only the system can tell, such as a table's columns and key. */
  default JobDescription discover(JobDefinition job, Credentials credentials, Findings findings) {
    return job.job();
  }

  /**
   * Gives what was discovered the identity of the deployed source that it has taken over from.
   *
   * @param sources the ids of those that have saved state
   */
  default JobDescription continuing(
      JobDescription found,
      JobDescription deployed,
      Set<String> sources,
      Map<String, String> secrets) {
    return found;
  }

  /** Refuses settings that are wrong or missing, without connecting. */
  default void requireValid(Plan plan) {}

  /** Refuses what it can of an input that could not be planned. */
  default void checkUnplanned(Input input, Map<String, String> secrets) {}

  /** Refuses a table that can no longer go on from its saved position, without connecting. */
  default void requireContinuous(Plan.Table table, ProgressStore progress) {}

  /** The ways in which the job could do with fewer sources, the best first. */
  default List<Merge> merges(List<SourceHandle> all) {
    return List.of();
  }

  /** One for each of the plan's sources of this kind. None has connected to anything yet. */
  List<? extends SourceHandle> open(Context job);

  /**
   * The job that sources are opened for.
   *
   * @param described tells where servers are now. The plan has them as they were deployed
   */
  record Context(Plan plan, JobDescription described, Map<String, String> secrets) {
    /** The job's record. */
    public Location folder() {
      return new Location(described.state());
    }

    public ProgressStore progress() {
      return ProgressStore.of(folder());
    }

    @Override
    public String toString() {
      return described.name();
    }
  }
}
