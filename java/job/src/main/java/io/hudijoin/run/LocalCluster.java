package io.hudijoin.run;

import java.util.Optional;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.metrics.MetricRegistryConfiguration;
import org.apache.flink.runtime.metrics.MetricRegistryImpl;
import org.apache.flink.runtime.metrics.ReporterSetupBuilder;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;

/**
 * Flink inside this process. It is handed a reporter that is open already, since Flink only logs
 * the failure of one that it opens itself.
 */
final class LocalCluster extends MiniCluster {
  private final Optional<Metrics> metrics;

  LocalCluster(Configuration settings, int slots, Optional<Metrics> metrics) {
    super(
        new MiniClusterConfiguration.Builder()
            .setConfiguration(settings)
            .setNumSlotsPerTaskManager(slots)
            .build());
    this.metrics = metrics;
  }

  @Override
  protected MetricRegistryImpl createMetricRegistry(Configuration settings, long maxMessageBytes) {
    return new MetricRegistryImpl(
        MetricRegistryConfiguration.fromConfiguration(settings, maxMessageBytes),
        metrics.stream()
            .map(each -> ReporterSetupBuilder.METRIC_SETUP_BUILDER.forReporter("prometheus", each))
            .toList());
  }
}
