package io.hudijoin.runtime.embedded;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.apache.flink.configuration.BlobServerOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.ResourceManagerOptions;
import org.apache.flink.runtime.blob.BlobServer;
import org.apache.flink.runtime.dispatcher.MemoryExecutionGraphInfoStore;
import org.apache.flink.runtime.entrypoint.component.DispatcherResourceManagerComponent;
import org.apache.flink.runtime.entrypoint.component.DispatcherResourceManagerComponentFactory;
import org.apache.flink.runtime.heartbeat.HeartbeatServices;
import org.apache.flink.runtime.metrics.MetricRegistry;
import org.apache.flink.runtime.metrics.MetricRegistryConfiguration;
import org.apache.flink.runtime.metrics.MetricRegistryImpl;
import org.apache.flink.runtime.metrics.ReporterSetupBuilder;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.rpc.FatalErrorHandler;
import org.apache.flink.runtime.rpc.RpcSystem;
import org.apache.flink.runtime.security.token.DelegationTokenManager;
import org.apache.flink.runtime.webmonitor.retriever.MetricQueryServiceRetriever;
import org.apache.flink.util.Reference;

/**
 * Flink inside this process, closed to the machine's other users. Its RPC opens no port. It is
 * handed a reporter that is open already, since Flink only logs the failure of one that it opens
 * itself.
 */
public final class LocalCluster extends MiniCluster {
  /**
   * From the class path, where Python puts it if it has a cache. Flink would unpack it, and load
   * its 1,900 classes again, for each run of a process.
   */
  private static final RpcSystem RPC =
      ServiceLoader.load(RpcSystem.class).findFirst().orElseGet(RpcSystem::load);

  private static final int ENDED_JOBS_KEPT = 2;

  private final Optional<Metrics> metrics;
  private String secret;

  public LocalCluster(Configuration settings, int slots, Optional<Metrics> metrics) {
    super(
        new MiniClusterConfiguration.Builder()
            .setConfiguration(
                // Tasks are handed their part of the job, however large, and fetch no blob.
                new Configuration(settings)
                    .set(BlobServerOptions.OFFLOAD_MINSIZE, Integer.MAX_VALUE)
                    // No other job will ask for slots meanwhile.
                    .set(ResourceManagerOptions.REQUIREMENTS_CHECK_DELAY, Duration.ZERO)
                    .set(
                        DeploymentOptions.JOB_STATUS_CHANGED_LISTENERS,
                        List.of(JobTransitions.class.getName())))
            .setNumSlotsPerTaskManager(slots)
            .build(),
        () -> Reference.borrowed(RPC));
    this.metrics = metrics;
  }

  /** Starts and ends an RPC service, which opens no port, so that its classes are loaded. */
  static CompletableFuture<Void> warmUp() throws Exception {
    return RPC.localServiceBuilder(new Configuration()).createAndStart().closeAsync();
  }

  /** The address of the web UI and the REST API, with the secret that they ask for. */
  String webUrl() throws InterruptedException, ExecutionException {
    return getRestAddress().get() + "/" + secret;
  }

  /** The blob server would store anyone's files. No task needs its port, so that is closed. */
  @Override
  protected Collection<? extends DispatcherResourceManagerComponent>
      createDispatcherResourceManagerComponents(
          Configuration settings,
          RpcServiceFactory rpc,
          BlobServer blobs,
          HeartbeatServices heartbeats,
          DelegationTokenManager tokens,
          MetricRegistry registry,
          MetricQueryServiceRetriever queries,
          FatalErrorHandler fatal)
          throws Exception {
    blobs.close();
    Configuration guarded = new Configuration(settings);
    secret = WebGuard.install(guarded);
    return super.createDispatcherResourceManagerComponents(
        guarded, rpc, blobs, heartbeats, tokens, registry, queries, fatal);
  }

  /** Flink would remember each job that has ended, and a run has another at each refill. */
  @Override
  protected DispatcherResourceManagerComponentFactory
      createDispatcherResourceManagerComponentFactory() {
    var usual = super.createDispatcherResourceManagerComponentFactory();
    var last = new MemoryExecutionGraphInfoStore(Duration.ZERO, ENDED_JOBS_KEPT, null, null);
    return (settings,
        id,
        io,
        rpc,
        leaders,
        blobs,
        heartbeats,
        tokens,
        registry,
        all,
        queries,
        enrichers,
        fatal) ->
        usual.create(
            settings,
            id,
            io,
            rpc,
            leaders,
            blobs,
            heartbeats,
            tokens,
            registry,
            last,
            queries,
            enrichers,
            fatal);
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
