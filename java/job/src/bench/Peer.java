import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.table.api.SqlParserEOFException;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.internal.TableEnvironmentInternal;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.operations.command.SetOperation;

/**
 * Runs a script from standard input on a session cluster in this JVM, as Flink's SQL client would:
 * each INSERT or statement set is a job. A statement's semicolon must end its line.
 *
 * <p>It exits with 0 once all jobs have finished, and with 1 as soon as one fails. peer.py starts
 * it.
 */
public final class Peer {
  private Peer() {}

  /** The first argument is a file to create once all jobs are submitted. Then come key=value. */
  public static void main(String[] arguments) {
    ProcessHandle.current().parent().orElseThrow().onExit().thenRun(() -> System.exit(1));
    try {
      Configuration settings = new Configuration();
      for (String option : List.of(arguments).subList(1, arguments.length)) {
        settings.setString(option.split("=", 2)[0], option.split("=", 2)[1]);
      }
      List<CompletableFuture<?>> jobs = submit(session(settings));
      Files.createFile(Path.of(arguments[0]));
      jobs.forEach(CompletableFuture::join);
    } catch (Throwable failure) {
      fail(failure);
    }
    System.exit(0);
  }

  private static TableEnvironmentInternal session(Configuration settings) throws Exception {
    MiniCluster cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(settings)
                .setCommonBindAddress("127.0.0.1")
                .setNumSlotsPerTaskManager(settings.get(TaskManagerOptions.NUM_TASK_SLOTS))
                .build());
    cluster.start();
    Configuration client = new Configuration(settings);
    client.setString("execution.target", "remote");
    client.setString("rest.port", String.valueOf(cluster.getRestAddress().get().getPort()));
    return (TableEnvironmentInternal) TableEnvironment.create(client);
  }

  private static List<CompletableFuture<?>> submit(TableEnvironmentInternal session)
      throws IOException {
    List<CompletableFuture<?>> jobs = new ArrayList<>();
    String statement = "";
    for (String line : new String(System.in.readAllBytes()).split("\n")) {
      statement += line + "\n";
      if (!line.strip().endsWith(";") || line.strip().startsWith("--")) {
        continue;
      }
      Operation operation;
      try {
        operation = session.getParser().parse(statement).get(0);
      } catch (SqlParserEOFException inStatementSet) {
        continue;
      }
      statement = "";
      if (operation instanceof SetOperation set) {
        session.getConfig().set(set.getKey().orElseThrow(), set.getValue().orElseThrow());
      } else if (!(operation instanceof QueryOperation)) {
        session
            .executeInternal(operation)
            .getJobClient()
            .ifPresent(job -> jobs.add(job.getJobExecutionResult().exceptionally(Peer::fail)));
      }
    }
    if (statement.lines().anyMatch(line -> !line.isBlank() && !line.strip().startsWith("--"))) {
      throw new IllegalArgumentException("The last statement does not end with a semicolon.");
    }
    return jobs;
  }

  private static <T> T fail(Throwable failure) {
    failure.printStackTrace();
    Runtime.getRuntime().halt(1);
    return null;
  }
}
