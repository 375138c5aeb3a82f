package io.hudijoin.sink.hudi;

import io.hudijoin.codec.CodecType;
import io.hudijoin.cut.Lineage;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.rows.Partitions;
import io.hudijoin.hudi.rows.RecordKeys;
import io.hudijoin.operator.CoordinatedOperator;
import io.hudijoin.operator.HoldBack;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.row.Kind;
import io.hudijoin.row.Rows;
import io.hudijoin.row.Schema;
import io.hudijoin.sink.hudi.compaction.CompactionPart;
import io.hudijoin.sink.hudi.compaction.CompactorOperator;
import io.hudijoin.sink.hudi.compaction.Landing;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.table.data.RowData;

/**
 * Keeps a Hudi table equal to a stream of keyed changes, exactly once.
 *
 * <pre>
 * changes -by bucket-> writers -stats-> committer -plans-> compactors -> finisher
 *                         | which instant?
 *                     coordinator
 * </pre>
 */
public final class HudiSink {
  private HudiSink() {}

  /**
   * What a table's sink needs to know of the job around it.
   *
   * @param refill null unless one is under way
   * @param limit null for all tables but one
   * @param fewTasks for a job of many tables, whose threads would otherwise be too many. The table
   *     is then compacted where it is committed
   */
  public record Setting(
      ProgressStore store,
      Refill refill,
      Landing landing,
      Lineage lineage,
      CheckpointWatch.Limit limit,
      boolean fewTasks) {}

  /**
   * Adds the operators of one table. Returns the changes that it writes, for a {@code LiveFeed}.
   *
   * @param aheadOfWriters adds to the changes once their buckets are dealt out
   */
  public static DataStream<BucketedChange> write(
      DataStream<RowData> changes,
      TableSpec table,
      UnaryOperator<DataStream<BucketedChange>> aheadOfWriters,
      Setting job) {
    ProgressStore store = job.store;
    Optional<Refill> refill = Optional.ofNullable(job.refill);
    CheckpointWatch.Limit limit = job.limit;
    String id = ProgressStore.table(table.name());
    RecordKeys keys = new RecordKeys(table.info());
    CodecType<BucketedChange> type = new CodecType<>(BucketedChange.Format.class);

    DataStream<BucketedChange> dealtOut =
        byBucket(
            withFolders(changes, table, store)
                .map(row -> new BucketedChange(keys.place(row), Rows.bytes(row)), type)
                .name(id + " place")
                .uid(id + ":place"));
    Refill replacement = refill.filter(Refill::replaces).orElse(null);
    boolean soft = table.info().softDelete() != null;
    if (refill.isPresent() && (replacement == null || soft)) {
      dealtOut =
          dealtOut
              .transform(id + " sweeper", type, new UnseenRowDeleter(refill.get()))
              .uid(Refill.id(table.name()) + ":buckets");
    }
    dealtOut = aheadOfWriters.apply(dealtOut);
    if (soft) {
      dealtOut =
          byKey(dealtOut)
              .transform(
                  id + " soft deleter", type, new SoftDeleter(table.info(), refill.orElse(null)))
              .uid(ofQuery(table, "last-rows"));
    }
    DataStream<BucketedChange> written = dealtOut;
    boolean partitioned = table.info().layout().partitioned();
    if (partitioned) {
      dealtOut =
          byKey(dealtOut)
              .transform(id + " partitioner", type, new Partitioner(table.info().stored()))
              .uid(partitioner(table.name()));
    }
    dealtOut = soft || partitioned ? byBucket(dealtOut) : dealtOut;
    CoordinatedOperator<BucketedChange, Committable> writer =
        new CoordinatedOperator<>(
            new WriterOperator(table.stored(), replacement, store),
            context -> new InstantCoordinator(table, replacement, limit, context));
    DataStream<Committable> files =
        dealtOut.transform(id + " writer", Committable.TYPE, writer).uid(id + ":writer");
    commit(
        files,
        table,
        new CommitterOperator(table, replacement, job.landing, job.lineage, store),
        store,
        job.fewTasks);
    return written;
  }

  /** The uid of the operator whose state is about the table's file groups. */
  public static String partitioner(String table) {
    return ProgressStore.table(table) + ":partitioner";
  }

  private static void commit(
      DataStream<Committable> files,
      TableSpec table,
      CommitterOperator committer,
      ProgressStore store,
      boolean fewTasks) {
    String id = ProgressStore.table(table.name());
    DataStream<CompactionPart> plans =
        (fewTasks && files.getParallelism() == 1 ? files : files.global())
            .transform(id + " committer", CompactionPart.TYPE, committer)
            .uid(id + ":committer")
            .setParallelism(1);
    SingleOutputStreamOperator<CompactionPart> parts =
        (fewTasks ? plans : plans.rebalance())
            .transform(id + " compactor", CompactionPart.TYPE, new CompactorOperator(table, store))
            .uid(id + ":compactor");
    (fewTasks ? parts.setParallelism(1) : parts.global())
        .process(new CompactorOperator.Finisher(table), Types.VOID)
        .name(id + " finisher")
        .uid(id + ":finisher")
        .setParallelism(1);
  }

  /** Holds back the rows whose partition cannot have a folder. Only text can be too long. */
  private static DataStream<RowData> withFolders(
      DataStream<RowData> changes, TableSpec table, ProgressStore store) {
    Schema schema = table.info().schema();
    if (table.info().layout().partitionBy().stream()
        .noneMatch(name -> schema.column(name).kind() == Kind.STRING)) {
      return changes;
    }
    Partitions partitions = new Partitions(table.info());
    HoldBack.Step check =
        row -> {
          if (!Rows.isDelete(row)) {
            partitions.of(row);
          }
          return row;
        };
    String id = ofQuery(table, "folders");
    return HoldBack.on(changes, id, new HoldBack.Owner(table.name(), store), schema, check, schema);
  }

  /** Under this uid, state ends with that of the query, while the sink's outlasts a refill. */
  private static String ofQuery(TableSpec table, String role) {
    return "select:" + table.name() + ":" + role;
  }

  private static KeyedStream<BucketedChange, String> byKey(DataStream<BucketedChange> changes) {
    return changes.keyBy(change -> change.place().recordKey(), Types.STRING);
  }

  /**
   * Writers keep no keyed state, so buckets can be dealt out evenly, which hashing would not do.
   */
  public static DataStream<BucketedChange> byBucket(DataStream<BucketedChange> changes) {
    return changes.partitionCustom(
        (bucket, tasks) -> bucket % tasks, (BucketedChange placed) -> placed.place().bucket());
  }
}
