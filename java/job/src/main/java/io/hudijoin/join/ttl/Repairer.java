package io.hudijoin.join.ttl;

import io.hudijoin.codec.JsonCodec;
import io.hudijoin.join.Claim;
import io.hudijoin.join.foreignkey.Arrival;
import io.hudijoin.operator.rules.Count;
import io.hudijoin.operator.rules.Host;
import io.hudijoin.operator.rules.Key;
import io.hudijoin.operator.rules.Rules;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * For every entry of the {@link StaleLog}, the rows that it needs are read from a mirror that
 * covers the entry's checkpoint, and fed to the join again. One task does this for a star, a batch
 * of files at a time, in slices so that barriers pass. After a restore an unfinished batch starts
 * again.
 */
public final class Repairer implements Rules.One<Arrival> {
  private static final Logger LOG = LoggerFactory.getLogger(Repairer.class);
  private static final int KEYS_PER_BATCH = 1_000_000;
  private static final long WAIT_FOR_MIRROR_MILLIS = 50;

  /**
   * A mirror, and the steps that the stream's rows take on their way to the join.
   *
   * @param owners by slot, the primary key that a join key stands for, where that can be told
   */
  public record Replay<R, T>(Mirror<R> table, Steps<R, T> steps, Map<Integer, Steps<Key, R>> owners)
      implements Serializable {
    /** At least the rows that have these join keys, which are given by slot. */
    Stream<R> scan(Map<Integer, Set<Key>> targets) {
      if (!owners.keySet().containsAll(targets.keySet())) {
        return table.scan(null);
      }
      List<R> keys = new ArrayList<>();
      targets.forEach(
          (slot, all) ->
              all.stream().map(owners.get(slot)).filter(Objects::nonNull).forEach(keys::add));
      return table.scan(keys);
    }

    /** Gives null where there is nothing, as for a row that a filter leaves out. */
    public interface Steps<R, T> extends Function<R, T>, Serializable {}
  }

  /**
   * Where a star's retired rows are.
   *
   * @param driver null if driving rows do not retire
   * @param partners by slot, for the looked-up tables whose rows retire
   */
  public record Mirrors(Replay<?, Arrival> driver, Map<Integer, Replay<?, Claim>> partners)
      implements Serializable {
    long covers(long completed) {
      return Stream.<Replay<?, ?>>concat(Stream.ofNullable(driver), partners.values().stream())
          .mapToLong(each -> each.table.covers(completed))
          .min()
          .orElseThrow();
    }
  }

  /** The stored name of the last file that has been repaired. */
  public static final class Done extends JsonCodec<String> {}

  private final Host host;
  private final StaleLog log;
  private final Mirrors mirrors;
  private final int rowsPerTurn;

  private final NavigableMap<Long, String> doneAtCheckpoint = new TreeMap<>();
  private String done;
  private long completed;
  private RepairBatch batch;
  private List<String> batchFiles;

  public Repairer(Host host, StaleLog log, Mirrors mirrors, int rowsPerTurn) {
    this.host = host;
    this.log = log;
    this.mirrors = mirrors;
    this.rowsPerTurn = rowsPerTurn;
    done = host.carried("done", Done.class, () -> List.of(done)).stream().findAny().orElse("");
    completed = host.epoch();
    // Look-up sides write again what came after the checkpoint.
    log.deleteIf(name -> name.compareTo(done) <= 0 || StaleLog.epoch(name) >= completed);
  }

  @Override
  public void accept(Arrival none) {
    throw new IllegalStateException("A repairer's input carries barriers only");
  }

  @Override
  public void barrier(long checkpoint) {
    doneAtCheckpoint.put(checkpoint, done);
    // In this order: every file older than what the mirrors cover is there by now.
    host.pendingSince(mirrors.covers(completed));
    waiting().findFirst().ifPresent(name -> host.pendingSince(StaleLog.epoch(name)));
  }

  @Override
  public void completed(long checkpoint) {
    completed = Math.max(completed, checkpoint);
    String saved = doneAtCheckpoint.getOrDefault(checkpoint, "");
    log.deleteIf(name -> name.compareTo(saved) <= 0);
    doneAtCheckpoint.headMap(checkpoint, true).clear();
  }

  @Override
  public long work() {
    if (batch == null && !start()) {
      return waiting().findAny().isPresent() ? WAIT_FOR_MIRROR_MILLIS : IDLE;
    }
    if (!batch.advance(rowsPerTurn)) {
      LOG.info("The TTL repair from {} has finished {} keys", log.folder(), batch.keys);
      done = batchFiles.get(batchFiles.size() - 1);
      host.count(Count.STALE, -batch.staleRows);
      host.count(Count.QUEUED, -batchFiles.size());
      batch = null;
    }
    return 0;
  }

  @Override
  public void close() {
    if (batch != null) {
      batch.close();
    }
  }

  private boolean start() {
    long covers = mirrors.covers(completed);
    RepairBatch next = new RepairBatch(host, mirrors, covers);
    batchFiles = new ArrayList<>();
    for (String name : waiting().toList()) {
      if (StaleLog.epoch(name) < covers && next.keys < KEYS_PER_BATCH) {
        log.read(name, next::add);
        batchFiles.add(name);
      }
    }
    if (!batchFiles.isEmpty()) {
      batch = next;
      batch.start();
      LOG.info(
          "The TTL repair from {} scans the mirrors for {} keys and {} stale rows",
          log.folder(),
          next.keys,
          next.staleRows);
    }
    return batch != null;
  }

  private Stream<String> waiting() {
    return log.names().stream().filter(name -> name.compareTo(done) > 0);
  }
}
