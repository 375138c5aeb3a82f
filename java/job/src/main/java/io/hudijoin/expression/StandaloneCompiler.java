package io.hudijoin.expression;

import io.hudijoin.row.Column;
import io.hudijoin.runtime.embedded.LocalCluster;
import io.hudijoin.topology.FlinkSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Compiles expressions that are ready for use outside a job. The code that Flink SQL generates
 * opens only in a task, so the first expression starts a job of one task that does nothing.
 */
public final class StandaloneCompiler implements Expression.Compiler, AutoCloseable {
  private static final Map<UUID, CompletableFuture<Idler>> STARTING = new ConcurrentHashMap<>();

  private final Expression.Compiler compiler;
  private final Map<List<?>, Expression> opened = new HashMap<>();
  private MiniCluster cluster;
  private Idler owner;

  public StandaloneCompiler(Expression.Compiler compiler) {
    this.compiler = compiler;
  }

  @Override
  public Expression compile(String text, List<Column> columns) {
    return opened.computeIfAbsent(
        List.of(text, columns), any -> open(compiler.compile(text, columns)));
  }

  @Override
  public void close() throws Exception {
    if (owner != null) {
      owner.released.countDown();
    }
    if (cluster != null) {
      cluster.close();
    }
  }

  private Expression open(Expression expression) {
    try {
      owner = owner == null ? start() : owner;
      expression.formula().open(owner);
      return expression;
    } catch (Exception e) {
      throw new IllegalStateException("Cannot open the expression " + expression.text(), e);
    }
  }

  private Idler start() throws Exception {
    UUID id = UUID.randomUUID();
    CompletableFuture<Idler> started = new CompletableFuture<>();
    STARTING.put(id, started);
    Configuration settings = FlinkSettings.withoutState();
    StreamExecutionEnvironment env = new StreamExecutionEnvironment(settings);
    env.fromSequence(0, 0).uid("start").transform("idle", Types.VOID, new Idler(id)).uid("idle");
    JobGraph graph = env.getStreamGraph().getJobGraph();
    cluster = new LocalCluster(settings, 1, Optional.empty());
    try {
      cluster.start();
      cluster.submitJob(graph).get();
      cluster
          .requestJobResult(graph.getJobID())
          .thenAccept(
              end ->
                  started.completeExceptionally(
                      new IllegalStateException(end.getSerializedThrowable().orElse(null))));
      return started.get();
    } finally {
      STARTING.remove(id);
    }
  }

  private static final class Idler extends AbstractStreamOperator<Void>
      implements OneInputStreamOperator<Long, Void> {
    private static final long serialVersionUID = 1L;

    private final UUID id;
    private transient CountDownLatch released;

    Idler(UUID id) {
      this.id = id;
    }

    @Override
    public void processElement(StreamRecord<Long> start) throws InterruptedException {
      released = new CountDownLatch(1);
      STARTING.get(id).complete(this);
      released.await();
    }
  }
}
