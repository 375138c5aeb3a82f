package io.hudijoin.storage;

import io.hudijoin.storage.fencing.FencedFiles;
import java.io.IOException;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.util.IOUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;

/**
 * Hadoop's clients for HDFS and S3. Their settings come from core-site.xml and hdfs-site.xml on the
 * class path, where both hudijoin and Flink put HADOOP_CONF_DIR.
 */
public final class Hadoop {
  private static final List<String> SCHEMES = List.of("file", "hdfs", "s3a");

  /** Keys in Hadoop's settings, then the chain of every AWS tool. */
  private static final String CREDENTIALS =
      String.join(
          ",",
          "org.apache.hadoop.fs.s3a.TemporaryAWSCredentialsProvider",
          "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
          "software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider");

  private static final Map<String, FileSystem> CLIENTS = new HashMap<>();

  private Hadoop() {}

  /**
   * Settings under which a library reaches every file through {@link FencedFiles}. They are few,
   * since Hudi copies them all the time.
   */
  public static Configuration fenced() {
    Configuration settings = new Configuration(false);
    settings.setClassLoader(Hadoop.class.getClassLoader());
    for (String scheme : SCHEMES) {
      settings.set("fs." + scheme + ".impl", FencedFiles.class.getName());
      // The cache is per process, and may hold Hadoop's own class or that of another job.
      settings.setBoolean("fs." + scheme + ".impl.disable.cache", true);
      settings.setBoolean("fs.hoodie-" + scheme + ".impl.disable.cache", true);
    }
    settings.setInt("io.file.buffer.size", 65_536);
    return settings;
  }

  public static synchronized void closeClients() {
    IOUtils.closeAllQuietly(CLIENTS.values());
    CLIENTS.clear();
  }

  /** One for each name node or bucket. It must not be closed. */
  public static synchronized FileSystem client(URI uri) throws IOException {
    String root = uri.getScheme() + "://" + Objects.toString(uri.getAuthority(), "") + "/";
    if (!CLIENTS.containsKey(root)) {
      CLIENTS.put(root, FileSystem.newInstance(URI.create(root), settings()));
    }
    return CLIENTS.get(root);
  }

  public static boolean isObjectStore(FileSystem files) {
    return files.getScheme().equals("s3a");
  }

  private static Configuration settings() {
    Configuration settings = new Configuration();
    settings.setClassLoader(Hadoop.class.getClassLoader());
    settings.addResource("hdfs-site.xml");
    Map<String, String> ours = new HashMap<>();
    // A stop needs the clients to the last.
    ours.put("fs.automatic.close", "false");
    // Closing a small file on HDFS would often wait 400 ms, and a read that met a replaced one 3 s.
    ours.put("dfs.client.block.write.locateFollowingBlock.initial.delay.ms", "5");
    ours.put("dfs.client.block.write.locateFollowingBlock.retries", "12");
    ours.put("dfs.client.retry.window.base", "200");
    ours.put("fs.s3a.aws.credentials.provider", CREDENTIALS);
    ours.put("fs.s3a.buffer.dir", System.getProperty("java.io.tmpdir"));
    // The default stream prefetches and caches, while the files of a record are replaced in place.
    ours.put("fs.s3a.input.stream.type", "classic");
    ours.put("fs.s3a.ssl.channel.mode", "default_jsse");
    variable("AWS_REGION", "AWS_DEFAULT_REGION")
        .ifPresent(region -> ours.put("fs.s3a.endpoint.region", region));
    Optional<String> endpoint = variable("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL");
    if (endpoint.isPresent()) {
      ours.put("fs.s3a.endpoint", endpoint.get());
      ours.put("fs.s3a.path.style.access", "true");
    }
    for (String key : ours.keySet()) {
      String[] sources = settings.getPropertySources(key);
      if (sources == null || sources[0].endsWith("-default.xml")) {
        settings.set(key, ours.get(key));
      }
    }
    return settings;
  }

  private static Optional<String> variable(String... names) {
    return Stream.of(names).map(System::getenv).filter(Objects::nonNull).findFirst();
  }
}
