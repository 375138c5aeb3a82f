package io.hudijoin.runtime.embedded;

import io.hudijoin.deployment.Launch;
import io.hudijoin.error.Cause;
import io.hudijoin.status.JobMonitor;
import io.hudijoin.status.Lag;
import io.hudijoin.status.Progress;
import io.hudijoin.status.RunState;
import io.prometheus.client.Collector;
import io.prometheus.client.CollectorRegistry;
import io.prometheus.client.GaugeMetricFamily;
import io.prometheus.client.exporter.HTTPServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.function.Supplier;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.flink.metrics.prometheus.AbstractPrometheusReporter;
import org.apache.flink.util.function.CheckedSupplier;

/**
 * Flink's Prometheus reporter on an address of our choice; as it comes, it binds all interfaces.
 * The job's own figures are served beside Flink's, and belong to no task, so they outlast restarts.
 */
public final class Metrics extends AbstractPrometheusReporter {
  private final CollectorRegistry served = registry();
  private final HTTPServer server;
  private final String url;

  Metrics(Launch.Address address) {
    try {
      server = new HTTPServer(new InetSocketAddress(address.host(), address.port()), served, true);
    } catch (IOException e) {
      throw Cause.ENVIRONMENT.refusal(
          "Metrics cannot be served on %s, port %d: %s."
              .formatted(address.host(), address.port(), e.getMessage()),
          "give a free port, and an address of this machine.");
    }
    String host = address.host().contains(":") ? "[" + address.host() + "]" : address.host();
    url = "http://%s:%d/metrics".formatted(host, server.getPort());
  }

  String url() {
    return url;
  }

  void add(String job, Supplier<JobMonitor> monitors) {
    new Collector() {
      @Override
      public List<MetricFamilySamples> collect() {
        JobMonitor monitor = monitors.get();
        return figures(job, monitor.progress(RunState.RUNNING), monitor.pace());
      }
    }.register(served);
  }

  private static List<Collector.MetricFamilySamples> figures(
      String job, Progress progress, Lag.Reading reading) {
    long now = System.currentTimeMillis();
    List<String> labels = List.of("job_name", "table");
    GaugeMetricFamily lag =
        new GaugeMetricFamily("hudijoin_lag_seconds", "Lag of the table's commits", labels);
    GaugeMetricFamily commits =
        new GaugeMetricFamily("hudijoin_commits", "Commits since the table was created", labels);
    GaugeMetricFamily stale =
        new GaugeMetricFamily("hudijoin_stale_rows", "Retired rows that may be stale", labels);
    GaugeMetricFamily paused =
        new GaugeMetricFamily("hudijoin_paused", "1 while the table is paused", labels);
    GaugeMetricFamily held =
        new GaugeMetricFamily("hudijoin_held_rows", "Rows whose last change is held back", labels);
    for (Progress.Table table : progress.tables()) {
      List<String> names = List.of(job, table.name());
      long asOf = reading.tables().get(table.name()).asOf();
      lag.addMetric(names, asOf == Lag.UNKNOWN ? Double.NaN : (now - asOf) / 1000.0);
      commits.addMetric(names, table.commits());
      stale.addMetric(names, table.stale());
      held.addMetric(names, table.held().size());
      paused.addMetric(names, progress.paused().containsKey(table.name()) ? 1 : 0);
    }
    GaugeMetricFamily still =
        new GaugeMetricFamily(
                "hudijoin_still_seconds", "Time since all parts last moved", List.of("job_name"))
            .addMetric(List.of(job), (now - reading.movedAt()) / 1000.0);
    return List.of(lag, commits, stale, paused, held, still);
  }

  @Override
  public void close() {
    server.stop();
    super.close();
  }

  /** Flink shows it only to its own package. */
  private CollectorRegistry registry() {
    return (CollectorRegistry)
        CheckedSupplier.unchecked(() -> FieldUtils.readField(this, "registry", true)).get();
  }
}
