package io.hudijoin.bench;

import io.hudijoin.codec.Json;
import io.hudijoin.description.JobDescription;
import io.hudijoin.runtime.embedded.LocalCluster;
import io.hudijoin.status.RunState;
import io.hudijoin.topology.FlinkSettings;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Embedded Flink with hudijoin's settings, for one job that is never restarted. */
final class BenchCluster {
  private final MiniCluster cluster;
  private final JobID job;
  private final CompletableFuture<JobResult> result;

  static Configuration settings(JobDescription job, Path folder, Map<String, String> more) {
    Map<String, String> all = new HashMap<>(FlinkSettings.of(job));
    all.put("io.tmp.dirs", folder.toString());
    all.put("execution.checkpointing.dir", folder.resolve("checkpoints").toUri().toString());
    all.put("restart-strategy.type", "none");
    all.putAll(more);
    return Configuration.fromMap(all);
  }

  BenchCluster(StreamExecutionEnvironment env, Configuration settings) throws Exception {
    JobGraph graph = env.getStreamGraph().getJobGraph();
    job = graph.getJobID();
    cluster = new LocalCluster(settings, env.getParallelism(), Optional.empty());
    cluster.start();
    cluster.submitJob(graph).get();
    result = cluster.requestJobResult(job);
    await(() -> RunState.of(cluster.getExecutionGraph(job).join()) == RunState.RUNNING);
  }

  void await(BooleanSupplier condition) throws Exception {
    while (!condition.getAsBoolean()) {
      if (result.isDone()) {
        throw new IllegalStateException(result.get().getSerializedThrowable().orElse(null));
      }
      Thread.sleep(10);
    }
  }

  void checkpoint() throws Exception {
    cluster.triggerCheckpoint(job).get();
  }

  /** Prints a program's result and ends the JVM, whose Flink would keep it alive. */
  static void report(Callable<Object> program) {
    try {
      System.out.println(Json.print(program.call()));
    } catch (Throwable failure) {
      failure.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
    System.exit(0);
  }
}
