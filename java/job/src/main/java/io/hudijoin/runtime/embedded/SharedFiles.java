package io.hudijoin.runtime.embedded;

import io.hudijoin.storage.Hadoop;
import java.io.IOException;
import java.net.URI;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.FileSystemFactory;
import org.apache.flink.runtime.fs.hdfs.HadoopFileSystem;

/**
 * Gives embedded Flink the clients that the tables use, with their settings and their fence.
 * META-INF/services names the subclasses.
 */
public abstract class SharedFiles implements FileSystemFactory {
  @Override
  public FileSystem create(URI uri) throws IOException {
    return new HadoopFileSystem(org.apache.hadoop.fs.FileSystem.get(uri, Hadoop.fenced()));
  }

  /** For hdfs://. */
  public static final class Hdfs extends SharedFiles {
    @Override
    public String getScheme() {
      return "hdfs";
    }
  }

  /** For s3a://. */
  public static final class S3 extends SharedFiles {
    @Override
    public String getScheme() {
      return "s3a";
    }
  }
}
