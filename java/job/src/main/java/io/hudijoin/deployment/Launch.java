package io.hudijoin.deployment;

import java.util.List;

/**
 * What is asked of one run, and is no part of the job's description.
 *
 * @param metrics where to serve them, or null
 * @param cluster null for an embedded run
 */
public record Launch(Reload reload, Address metrics, Cluster cluster) {
  /** Port 0 takes a free one. */
  public record Address(String host, int port) {}

  /** The address of a session and all of our jars. An application has neither. */
  public record Cluster(String url, List<String> jars) {}

  public boolean onCluster() {
    return cluster != null;
  }
}
