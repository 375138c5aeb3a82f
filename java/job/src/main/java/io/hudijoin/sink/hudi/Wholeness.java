package io.hudijoin.sink.hudi;

import io.hudijoin.codec.Json;
import io.hudijoin.cut.Cut;
import io.hudijoin.cut.Doubt;
import io.hudijoin.cut.Lineage;
import io.hudijoin.hudi.Commit;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.cut.CutLog;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.storage.Location;
import java.util.Optional;

/** Works out for a committer what its table holds at each checkpoint, and keeps that on record. */
public final class Wholeness {
  private final TableSpec table;
  private final Lineage lineage;
  private final ProgressStore store;
  private final CutLog log;

  /** The notes of a checkpoint up to this one are about other sources or joins. */
  private final long unknownUntil;

  private long judged = -1;
  private Cut cut;

  /** The last on record. Null until this attempt has finished a checkpoint. */
  private Cut recorded;

  /** {@code saved} is the digest of the lineage in the checkpoint that was {@code restored}. */
  Wholeness(TableSpec table, Lineage lineage, ProgressStore store, long restored, int saved) {
    this.table = table;
    this.lineage = lineage;
    this.store = store;
    log = new CutLog(table);
    unknownUntil = saved == lineage.digest() ? 0 : restored;
  }

  /** For status: the cut of a table's last commit, or of a later turn. */
  public static Optional<Cut> posted(ProgressStore store, String table) {
    return Json.read(note(store, table), Cut.class);
  }

  Cut at(long checkpoint) {
    if (checkpoint != judged) {
      cut =
          checkpoint <= unknownUntil
              ? Cut.doubtful(Doubt.UNKNOWN)
              : lineage.at(checkpoint, store.cuts());
      judged = checkpoint;
    }
    return cut;
  }

  /** Follows the commits of a checkpoint, if it has had any. */
  void finish(long checkpoint, Commit last) {
    // Until the swap, readers have the old rows.
    Cut now = last.precedes(table.info()) ? Cut.doubtful(Doubt.LOAD) : at(checkpoint);
    Cut before = recorded;
    if (last.checkpoint() == checkpoint) {
      recorded = now;
    } else if (recorded == null && !last.precedes(table.info())) {
      recorded = log.newestFirst().findFirst().map(CutLog.Entry::cut).orElse(null);
    }
    if (recorded == null || !recorded.isLike(now)) {
      log.turn(checkpoint, last, now);
      recorded = now;
    }
    if (!recorded.equals(before)) {
      Json.write(note(store, table.name()), recorded);
    }
  }

  private static Location note(ProgressStore store, String table) {
    return store.file(ProgressStore.table(table) + ":cut");
  }
}
