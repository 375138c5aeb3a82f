package io.hudijoin.storage.fencing;

import io.hudijoin.codec.Json;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.storage.Location;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.shaded.guava31.com.google.common.util.concurrent.Uninterruptibles;

/**
 * Lets one run at a time hold a folder that several machines can reach.
 *
 * <p>Each {@link Term} is a file named by its number and its run, and the highest number holds. A
 * run writes its file and then lists, and withdraws if another has a number as high. That needs no
 * atomic create, which not every S3 server has. Only the moment of a takeover depends on clocks;
 * the {@link Fence} makes one at the wrong moment safe.
 */
public final class Lease implements AutoCloseable {
  private static final Duration LASTS = Duration.ofSeconds(20);

  private static final Duration RENEWAL = Duration.ofSeconds(1);

  /** However old a renewal looks, the clocks may differ. */
  private static final Duration LEAST_WATCH = Duration.ofSeconds(4);

  private record Renewal(long at, boolean released) {}

  /** One stretch in which one run holds the lease. */
  public record Term(Location folder, long number, String run) {
    /** Those with the highest number: the holder's, and any that a rival has yet to withdraw. */
    static List<Term> newest(Location folder) {
      List<Term> all = all(folder);
      long highest = all.stream().mapToLong(Term::number).max().orElse(0);
      return all.stream().filter(term -> term.number == highest).toList();
    }

    /** Refuses if a later one has begun. */
    public void requireCurrent() {
      if (!isCurrent()) {
        throw takenOver(folder);
      }
    }

    /** Begins the run's next term, which fences off whoever acts under this one. */
    public Term next() {
      Term next = new Term(folder, number + 1, run);
      if (!next.begin()) {
        throw takenOver(folder);
      }
      return next;
    }

    private boolean isCurrent() {
      return newest(folder).contains(this);
    }

    private static List<Term> all(Location folder) {
      return folder.names().stream()
          .filter(name -> name.matches("\\d+_[\\w-]+\\.json"))
          .map(name -> name.split("[_.]"))
          .map(parts -> new Term(folder, Long.parseLong(parts[0]), parts[1]))
          .toList();
    }

    private Location file() {
      return folder.resolve("%012d_%s.json".formatted(number, run));
    }

    private Optional<Renewal> renewal() {
      return Json.read(file(), Renewal.class);
    }

    private void write(boolean released) {
      Json.write(file(), new Renewal(System.currentTimeMillis(), released));
    }

    private boolean begin() {
      write(false);
      List<Term> others = all(folder).stream().filter(other -> !other.equals(this)).toList();
      boolean won = others.stream().allMatch(other -> other.number < number);
      (won ? others : List.of(this)).forEach(over -> over.file().delete());
      return won;
    }
  }

  private final CountDownLatch ended = new CountDownLatch(1);
  private volatile Term term;

  /** Holds a term that has begun, as one that {@link Term#next} hands on to another process. */
  public Lease(Term term) {
    this.term = term;
    Thread renewer = new Thread(this::renewWhileHeld, "hudijoin-lease");
    renewer.setDaemon(true);
    renewer.start();
  }

  /** Empty if another run holds it. After a kill this waits for the lease to run out. */
  public static Optional<Lease> acquire(Location folder) {
    List<Term> last = Term.newest(folder);
    if (last.stream().anyMatch(Lease::isRenewed)) {
      return Optional.empty();
    }
    long number = last.isEmpty() ? 1 : last.get(0).number + 1;
    Term next = new Term(folder, number, UUID.randomUUID().toString());
    return next.begin() ? Optional.of(new Lease(next)) : Optional.empty();
  }

  /** Refuses if the lease has gone to another run. */
  public static Term currentOf(Location folder, String run) {
    return Term.newest(folder).stream()
        .filter(term -> term.run.equals(run))
        .findAny()
        .orElseThrow(() -> takenOver(folder));
  }

  /** It waits as {@link #acquire} does. */
  public static boolean isHeld(Location folder) {
    return Term.newest(folder).stream().anyMatch(Lease::isRenewed);
  }

  /** Whether it has been renewed lately, by this machine's clock. It does not wait. */
  static boolean looksHeld(Location folder) {
    while (true) {
      List<Term> terms = Term.newest(folder);
      long oldest = System.currentTimeMillis() - LASTS.toMillis();
      if (terms.stream()
          .flatMap(term -> term.renewal().stream())
          .anyMatch(renewal -> !renewal.released && renewal.at > oldest)) {
        return true;
      }
      // The next term may have replaced one since the listing.
      if (terms.equals(Term.newest(folder))) {
        return false;
      }
    }
  }

  public Term term() {
    return term;
  }

  /** Begins a new term of the same run, which fences off whoever acts under the last. */
  public synchronized void turn() {
    term = currentOf(term.folder, term.run).next();
  }

  /** Frees it at once, unless it has gone on to another. */
  @Override
  public synchronized void close() {
    if (ended.getCount() > 0) {
      ended.countDown();
      if (term.isCurrent()) {
        term.write(true);
      }
    }
  }

  /** Frees a term that another process of this run has begun, and is known not to use. */
  public void releaseLaterTerm() {
    close();
    currentOf(term.folder, term.run).write(true);
  }

  /** A file that has gone since the listing gave way to another, whose run is alive. */
  private static boolean isRenewed(Term term) {
    Optional<Renewal> first = term.renewal();
    if (first.isEmpty() || first.get().released) {
      return first.isEmpty() && !term.file().exists();
    }
    long age = System.currentTimeMillis() - first.get().at;
    long left = Math.max(LEAST_WATCH.toMillis(), LASTS.toMillis() - Math.max(0, age));
    long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(left);
    while (System.nanoTime() - deadline < 0) {
      LockSupport.parkNanos(RENEWAL.toNanos() / 4);
      Optional<Renewal> now = term.renewal();
      if (!now.equals(first)) {
        return now.filter(Renewal::released).isEmpty();
      }
    }
    return false;
  }

  private void renewWhileHeld() {
    boolean held = true;
    while (held && !Uninterruptibles.awaitUninterruptibly(ended, RENEWAL)) {
      held = renew();
    }
  }

  private synchronized boolean renew() {
    try {
      boolean held = ended.getCount() > 0 && currentOf(term.folder, term.run).equals(term);
      if (held) {
        term.write(false);
      }
      return held;
    } catch (Refusal lost) {
      return false;
    } catch (UncheckedIOException mayPass) {
      return true;
    }
  }

  private static Refusal takenOver(Location folder) {
    return Cause.RUN_STATE.refusal(
        "The lease %s has gone to a later run or attempt, so this one may write no more."
            .formatted(folder),
        "none is needed if `hudijoin status` shows the job running. Otherwise submit it again.");
  }
}
