package io.hudijoin.runtime.embedded;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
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
import io.prometheus.client.exporter.common.TextFormat;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.flink.metrics.prometheus.AbstractPrometheusReporter;
import org.apache.flink.util.function.CheckedSupplier;

/**
 * Serves Prometheus on an address of our choice; as it comes, Flink's reporter binds all
 * interfaces. The job's own figures belong to no task, so they outlast restarts. Flink's have a
 * path of their own, since they run to megabytes.
 */
public final class Metrics extends AbstractPrometheusReporter {
  private static final List<Gauge> COUNTS =
      List.of(
          new Gauge("commits", "Commits since the table was created", Progress.Table::commits),
          new Gauge("held_rows", "Rows whose last change is held back", it -> it.held().size()),
          new Gauge("stale_rows", "Retired rows that may be stale", Progress.Table::stale),
          new Gauge("waiting_rows", "Rows that wait for a partner", Progress.Table::waiting),
          new Gauge("retired_rows", "Times that a row has retired", Progress.Table::retired),
          new Gauge("repaired_rows", "Times that a row was read back", Progress.Table::repaired),
          new Gauge("rewriting_rows", "Rows that are being fanned out", Progress.Table::rewriting),
          new Gauge("contested_keys", "Unique keys of several rows", Progress.Table::contested),
          new Gauge("state_bytes", "The table's part of a checkpoint", Progress.Table::stateBytes));

  /** A figure that each table has. */
  private record Gauge(String name, String help, ToDoubleFunction<Progress.Table> value) {
    Collector.MetricFamilySamples of(String job, List<Progress.Table> tables) {
      GaugeMetricFamily family =
          new GaugeMetricFamily("hudijoin_" + name, help, List.of("job_name", "table"));
      tables.forEach(it -> family.addMetric(List.of(job, it.name()), value.applyAsDouble(it)));
      return family;
    }
  }

  private final CollectorRegistry own = new CollectorRegistry();
  private final HTTPServer server;
  private final String url;

  Metrics(Launch.Address address) {
    try {
      HttpServer http = HttpServer.create(new InetSocketAddress(address.host(), address.port()), 0);
      http.createContext("/metrics/flink", this::serveFlink);
      server = new HTTPServer(http, own, true);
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
    }.register(own);
  }

  private static List<Collector.MetricFamilySamples> figures(
      String job, Progress progress, Lag.Reading reading) {
    long now = System.currentTimeMillis();
    ToDoubleFunction<Progress.Table> lag =
        table -> {
          long asOf = reading.tables().get(table.name()).asOf();
          return asOf == Lag.UNKNOWN ? Double.NaN : (now - asOf) / 1000.0;
        };
    ToDoubleFunction<Progress.Table> paused = table -> progress.fault(table.name()) == null ? 0 : 1;
    List<Gauge> gauges = new ArrayList<>(COUNTS);
    gauges.add(new Gauge("lag_seconds", "Lag of the table's commits", lag));
    gauges.add(new Gauge("paused", "1 while the table is paused", paused));

    List<Collector.MetricFamilySamples> all = new ArrayList<>();
    gauges.forEach(gauge -> all.add(gauge.of(job, progress.tables())));
    all.add(
        new GaugeMetricFamily(
                "hudijoin_still_seconds", "Time since all parts last moved", List.of("job_name"))
            .addMetric(List.of(job), (now - reading.movedAt()) / 1000.0));
    return all;
  }

  private void serveFlink(HttpExchange request) throws IOException {
    request.getResponseHeaders().set("Content-Type", TextFormat.CONTENT_TYPE_004);
    request.sendResponseHeaders(HttpURLConnection.HTTP_OK, 0);
    try (Writer out = new OutputStreamWriter(request.getResponseBody(), StandardCharsets.UTF_8)) {
      TextFormat.write004(out, registry().metricFamilySamples());
    }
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
