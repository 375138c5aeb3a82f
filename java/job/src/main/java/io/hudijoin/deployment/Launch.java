package io.hudijoin.deployment;

import io.hudijoin.runtime.embedded.Metrics;
import java.util.List;

/**
 * What is asked of one run, and is no part of the job's description.
 *
 * @param rebuild the tables to discard first
 * @param metrics where to serve them, or null
 * @param cluster null for an embedded run
 */
public record Launch(List<String> rebuild, Metrics.Address metrics, Cluster cluster) {
  /** The address of a session and the jars to send there. An application has neither. */
  public record Cluster(String url, List<String> jars) {}

  public boolean onCluster() {
    return cluster != null;
  }
}
