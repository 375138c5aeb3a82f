package io.hudijoin.storage.fencing;

import io.hudijoin.error.Cause;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Keeps this process from changing some folders once its term of a {@link Lease} is over. So a
 * process that was frozen or cut off, and has been replaced, does no harm when it goes on.
 */
public final class Fence implements AutoCloseable {
  /** A term is looked up at most this often. Any pause that ends one is much longer. */
  private static final long TRUST_NANOS = 500_000_000;

  private static final List<Fence> RAISED = new CopyOnWriteArrayList<>();
  private static final Set<Thread> SHUT_OUT =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  private final Lease.Term term;
  private final List<String> folders;
  private volatile long trustedUntil = System.nanoTime();

  private Fence(Lease.Term term, List<String> folders) {
    this.term = term;
    this.folders = folders;
  }

  public static Fence raise(Lease.Term term, List<String> folders) {
    Fence fence = new Fence(term, folders.stream().map(Fence::bare).toList());
    RAISED.add(fence);
    return fence;
  }

  /** Keeps a thread that has been given up from changing any file, should it ever go on. */
  public static void shutOut(Thread thread) {
    SHUT_OUT.add(thread);
  }

  /** Refuses a change to a path behind a fence whose term is over. */
  public static void check(String path) {
    if (SHUT_OUT.contains(Thread.currentThread())) {
      throw Cause.RUN_STATE.refusal(
          "A thread that had hung may no longer change " + path + ".", "none is needed.");
    }
    for (Fence fence : RAISED) {
      if (fence.folders.stream().anyMatch(bare(path)::startsWith)) {
        fence.check();
      }
    }
  }

  @Override
  public void close() {
    RAISED.remove(this);
  }

  private void check() {
    // Twice, since the pause may come during the first look-up.
    for (int looks = 0; looks < 2 && System.nanoTime() - trustedUntil >= 0; looks++) {
      long asked = System.nanoTime();
      term.requireCurrent();
      trustedUntil = asked + TRUST_NANOS;
    }
  }

  /** Without scheme and authority, which Hadoop spells in several ways. */
  private static String bare(String path) {
    return path.replaceFirst("^[\\w-]+:(//[^/]*)?", "") + "/";
  }
}
