import io.trino.plugin.hudi.HudiPlugin;
import io.trino.server.testing.TestingTrinoServer;
import java.util.Map;

/** Trino in one JVM, on a loopback port. Its catalog "hudi" has the tables of a metastore. */
public class LoopbackTrino {
  public static void main(String[] arguments) throws Exception {
    var server =
        TestingTrinoServer.builder().addProperty("http-server.http.port", arguments[0]).build();
    server.installPlugin(new HudiPlugin());
    // Its own local file system lists a file: folder under another scheme, on which Hudi fails.
    server.createCatalog(
        "hudi", "hudi", Map.of("hive.metastore.uri", arguments[1], "fs.hadoop.enabled", "true"));
    Thread.currentThread().join();
  }
}
