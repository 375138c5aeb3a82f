package io.hudijoin.storage;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.FileSystem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HadoopTest {
  @TempDir private Path folder;

  /** The comment on hadoop.version in pom.xml has the reason. */
  @Test
  void closingAFileRunsNoParallelStream() {
    assertThat(forks(() -> IntStream.range(0, 100).parallel().sum())).isTrue();
    assertThat(forks(this::writeAndRead)).isFalse();
  }

  private int writeAndRead() throws IOException {
    var path = new org.apache.hadoop.fs.Path(folder.resolve("file").toUri());
    FileSystem files = path.getFileSystem(Hadoop.fenced());
    try (OutputStream out = files.create(path)) {
      out.write(7);
    }
    try (InputStream in = files.open(path)) {
      return in.read();
    }
  }

  /** A parallel stream forks into the pool that it runs in, which then starts a second thread. */
  private static boolean forks(Callable<?> work) {
    ForkJoinPool pool = new ForkJoinPool(2);
    CompletableFuture<Integer> threads = new CompletableFuture<>();
    pool.execute(
        () -> {
          try {
            work.call();
            threads.complete(pool.getPoolSize());
          } catch (Exception e) {
            threads.completeExceptionally(e);
          }
        });
    boolean forked = threads.join() > 1;
    pool.shutdown();
    return forked;
  }
}
