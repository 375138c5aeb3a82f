package io.hudijoin.join;

import io.hudijoin.codec.WireCodec;
import io.hudijoin.operator.rules.Count;
import io.hudijoin.operator.rules.Host;
import io.hudijoin.operator.rules.Key;
import io.hudijoin.operator.rules.KeyedMap;
import io.hudijoin.operator.rules.Rules;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.BiConsumer;
import java.util.function.Function;

/**
 * Every item that depends on a changed row is visited after the row's last change, however many
 * items there are, while barriers keep passing and the heap stays bounded.
 *
 * <p>Requests are folded until the barrier. What its budget does not cover is saved with the
 * checkpoint and goes on in slices. Scans take turns, so a long one does not hold up the short.
 * After a restore a scan starts again, which is harmless.
 */
public final class FanOuts implements Rules {
  /**
   * How the work is cut.
   *
   * @param turn items that a scan visits before the next has its turn
   * @param perBarrier items that a barrier waits for in any case
   * @param barrierMillis how long it waits for more, so that the commit is whole. Once that has not
   *     been enough, barriers do not wait so long again until all is done
   * @param open scans under way at once, each of which holds a page of items
   * @param queued requests past which input has to wait
   */
  public record Pace(int turn, int perBarrier, long barrierMillis, int open, int queued)
      implements Serializable {
    private static final int INTERVALS = 3;

    public static Pace of(long commitEveryMillis) {
      return new Pace(1_000, 50_000, INTERVALS * commitEveryMillis, 64, 10_000);
    }
  }

  /**
   * A scan that is owed, of items under the key {@code target}.
   *
   * @param side of a pair
   * @param owner the row of a pair that changed, or null
   */
  public record Due(Key target, int side, Key owner) {
    public static Due of(Key target) {
      return new Due(target, 0, null);
    }

    /** The stored form. */
    public static final class Format extends WireCodec<Due> {}
  }

  /** One pass over the items that are due. */
  public abstract static class Scan<V> {
    protected final Due due;
    private final KeyedMap.Cursor<V> items;

    public Scan(Due due, KeyedMap<V> map) {
      this.due = due;
      items = map.items(due.target);
    }

    /** Returns what to do with each item of the next turn. State can change between turns. */
    protected abstract BiConsumer<Key, V> turn();

    /** Runs after the last item, unless the row has changed again. */
    protected void finish() {}

    private int visit(int most) {
      BiConsumer<Key, V> action = turn();
      for (int visited = 0; visited < most; visited++) {
        Map.Entry<Key, V> item = items.next();
        if (item == null) {
          return visited;
        }
        action.accept(item.getKey(), item.getValue());
      }
      return most;
    }
  }

  private static final long NEVER = Long.MAX_VALUE;

  private static final class Job {
    private final Due due;
    private final long since;
    private Scan<?> scan;
    private long changedAgainIn = NEVER;

    Job(Due due, long since) {
      this.due = due;
      this.since = since;
    }
  }

  private final Host host;
  private final Pace pace;
  private final Function<Due, Scan<?>> scans;

  private final Map<Due, Job> jobs = new HashMap<>();
  private final Queue<Job> waiting = new ArrayDeque<>();
  private final Queue<Job> open = new ArrayDeque<>();
  private boolean overdue;

  public FanOuts(Host host, Pace pace, Function<Due, Scan<?>> scans) {
    this.host = host;
    this.pace = pace;
    this.scans = scans;
    host.carried("fan-outs", Due.Format.class, () -> List.copyOf(jobs.keySet())).stream()
        .filter(due -> host.owns(due.target))
        .forEach(due -> add(due, 0));
    overdue = !jobs.isEmpty();
  }

  public void request(Due due) {
    Job job = jobs.get(due);
    if (job == null) {
      add(due, host.epoch());
      host.count(Count.REWRITING, 1);
    } else if (job.scan != null) {
      // To start again at once could starve the last items.
      job.changedAgainIn = Math.min(job.changedAgainIn, host.epoch());
    }
    if (jobs.size() > pace.queued) {
      run(pace.turn);
    }
  }

  public boolean isPending(Due due) {
    return jobs.containsKey(due);
  }

  @Override
  public void barrier(long checkpoint) {
    long until = host.now() + (overdue ? 0 : pace.barrierMillis);
    run(pace.perBarrier);
    while (!jobs.isEmpty() && host.now() < until) {
      run(pace.turn);
    }
    overdue = !jobs.isEmpty();
    jobs.values().forEach(job -> host.pendingSince(job.since));
  }

  @Override
  public long work() {
    if (overdue) {
      run(pace.turn);
      overdue = !jobs.isEmpty();
    }
    return overdue ? 0 : IDLE;
  }

  private void add(Due due, long since) {
    Job job = new Job(due, since);
    jobs.put(due, job);
    waiting.add(job);
  }

  private void run(int budget) {
    for (int left = budget; left > 0 && !jobs.isEmpty(); ) {
      Job job = waiting.isEmpty() || open.size() >= pace.open ? open.remove() : waiting.remove();
      if (job.scan == null) {
        job.scan = scans.apply(job.due);
      }
      int visited = job.scan.visit(pace.turn);
      left -= Math.max(1, visited);
      if (visited == pace.turn) {
        open.add(job);
      } else if (job.changedAgainIn != NEVER) {
        add(job.due, job.changedAgainIn);
      } else {
        job.scan.finish();
        jobs.remove(job.due);
        host.count(Count.REWRITING, -1);
      }
    }
  }
}
