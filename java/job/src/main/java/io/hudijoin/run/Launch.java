package io.hudijoin.run;

import java.util.List;

/**
 * What is asked of one run, and is no part of the job's description.
 *
 * @param rebuild the tables to discard first
 * @param metrics where to serve them, or null
 * @param onCluster whether the job runs in other processes than this one
 */
record Launch(List<String> rebuild, Metrics.Address metrics, boolean onCluster) {}
