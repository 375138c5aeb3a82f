package io.hudijoin.source.hudi;

import io.hudijoin.error.Cause;
import io.hudijoin.hudi.Commit;
import io.hudijoin.hudi.ReaderMarks;
import io.hudijoin.hudi.TableInfo;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.Timeline;
import io.hudijoin.hudi.read.TableReader;
import io.hudijoin.plan.Reliance;
import io.hudijoin.progress.ProgressEntry;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.progress.RowMeter;
import java.io.IOException;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.CloseableIterator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A table's current rows, then the upserts and deletes of each later commit. Once the job that
 * writes the table feeds its readers those, this only keeps its place at the newest commit.
 *
 * @param own whether this job writes the table
 * @param reader the name by which the table knows this source
 */
record HudiSource(
    String id,
    TableSpec table,
    boolean own,
    Reliance reliance,
    String reader,
    ProgressStore progress)
    implements TableSource<BucketSplit> {
  private static final Logger LOG = LoggerFactory.getLogger(HudiSource.class);
  private static final long PAUSE_MILLIS = 50;

  /** A reader's buckets, as a completed checkpoint holds them. */
  private record Checkpointed(long checkpoint, List<BucketSplit> splits) implements SourceEvent {}

  @Override
  public Class<BucketSplit> splitType() {
    return BucketSplit.class;
  }

  /** The table is first read in {@code start}, since this runs on the job manager's main thread. */
  @Override
  public Enumerator createEnumerator(SplitEnumeratorContext<BucketSplit> context) {
    return new Enumerator(context, new BucketSplit[0]) {
      @Override
      public void start() {
        Commit last = new Timeline(table).last();
        Commit start = last.precedes(table.info()) ? new Commit(0, table.info().since(), 0) : last;
        LOG.info("Source {} loads {} as of its commit {}", id, table.path(), start.sequence());
        ReaderMarks.leave(table, reader, start);
        for (int bucket = 0; bucket < table.info().buckets(); bucket++) {
          unassigned.add(new BucketSplit(bucket, start, start.equals(Commit.NONE)));
        }
      }
    };
  }

  @Override
  public Enumerator restoreEnumerator(
      SplitEnumeratorContext<BucketSplit> context, BucketSplit[] unassigned) {
    return new Enumerator(context, unassigned);
  }

  /** Another job notes new columns before it commits a row that has them. */
  private void follow(TableInfo now) {
    if (!now.schema().columns().containsAll(table.info().schema().columns())) {
      throw table.refusal(
          Cause.DEFINITION_CHANGED,
          "The table %s, which the job reads, has lost or changed a column."
              .formatted(table.path()),
          "submit the job again.");
    }
    reliance.follow(now);
  }

  /** It always moves the bucket that is furthest behind, by one commit. */
  @Override
  public SourceReader<RowData, BucketSplit> createReader(SourceReaderContext context) {
    TableReader files = new TableReader(table, this::follow);
    RowMeter meter = new RowMeter(progress, id, context.getIndexOfSubtask());
    return new StepReader<>(PAUSE_MILLIS, meter) {
      private boolean fed = own && progress.fedNote(id).exists();

      @Override
      Step<BucketSplit> next(Collection<BucketSplit> splits) throws IOException {
        BucketSplit split = Collections.min(splits, BucketSplit.SLOWEST_FIRST);
        if (fed) {
          Commit newest = files.announced();
          return newest.sequence() <= split.position()
              ? null
              : new Step<>(
                  CloseableIterator.empty(), null, new BucketSplit(split.bucket(), newest, true));
        }
        Commit next = split.loaded() ? files.next(split.commit()).orElse(null) : split.commit();
        if (split.awaitsReplacement()) {
          next =
              files.announced().instant().compareTo(next.instant()) < 0 ? null : files.announced();
        }
        if (next == null) {
          return null;
        }
        int bucket = split.bucket();
        return new Step<>(
            split.loaded() ? files.changes(bucket, next) : files.snapshot(bucket, next),
            null,
            new BucketSplit(bucket, next, true));
      }

      @Override
      void checkpointed(long checkpoint, List<BucketSplit> splits) {
        fed = fed || own && progress.fedNote(id).exists();
        context.sendSourceEventToCoordinator(new Checkpointed(checkpoint, splits));
      }
    };
  }

  /** Publishes the checkpointed position of the slowest bucket. */
  class Enumerator extends SplitDealer<BucketSplit> {
    private final Map<Integer, BucketSplit> positions = new HashMap<>();
    private long checkpoint;
    private BucketSplit published;

    Enumerator(SplitEnumeratorContext<BucketSplit> context, BucketSplit[] unassigned) {
      super(context, unassigned, BucketSplit::bucket);
    }

    @Override
    public void handleSourceEvent(int task, SourceEvent event) {
      Checkpointed report = (Checkpointed) event;
      checkpoint = Math.max(checkpoint, report.checkpoint);
      report.splits.forEach(split -> positions.put(split.bucket(), split));
      if (positions.size() == table.info().buckets()) {
        BucketSplit slowest = Collections.min(positions.values(), BucketSplit.SLOWEST_FIRST);
        if (!slowest.equals(published)) {
          // In this order the table keeps all that follows the posted position.
          progress.post(id, new ProgressEntry(checkpoint, slowest.position(), Map.of()));
          ReaderMarks.leave(table, reader, slowest.commit());
          published = slowest;
        }
      }
    }
  }
}
