package io.hudijoin.storage;

import io.hudijoin.storage.fencing.Fence;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.flink.util.function.ThrowingRunnable;

/** A file that takes its place when it is published. Closing it before that discards it. */
public final class Draft extends DataOutputStream {
  private static final String SUFFIX = ".draft";

  private final Location file;
  private final ThrowingRunnable<IOException> finish;
  private final ThrowingRunnable<IOException> discard;
  private boolean ended;

  /** {@code finish} follows the closing of {@code out}, while {@code discard} must see to that. */
  Draft(
      Location file,
      OutputStream out,
      ThrowingRunnable<IOException> finish,
      ThrowingRunnable<IOException> discard) {
    super(new BufferedOutputStream(out));
    this.file = file;
    this.finish = finish;
    this.discard = discard;
  }

  /** A name of its own, since a task that was given up for dead may still write the same file. */
  static Location beside(Location file) {
    return file.parent()
        .resolve(".%016x%s".formatted(ThreadLocalRandom.current().nextLong(), SUFFIX));
  }

  static boolean isOne(Location file) {
    return file.name().startsWith(".") && file.name().endsWith(SUFFIX);
  }

  public void publish() throws IOException {
    flush();
    Fence.check(file.path());
    out.close();
    finish.run();
    ended = true;
  }

  @Override
  public void close() throws IOException {
    if (!ended) {
      ended = true;
      discard.run();
    }
  }
}
