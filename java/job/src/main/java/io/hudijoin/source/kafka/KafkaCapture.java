package io.hudijoin.source.kafka;

import io.hudijoin.hudi.TableSpec;
import io.hudijoin.plan.Node;
import io.hudijoin.progress.CounterUpdate;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.progress.Reporter;
import io.hudijoin.row.Rows;
import io.hudijoin.row.Schema;
import io.hudijoin.source.kafka.gaps.GapSource;
import io.hudijoin.source.kafka.gaps.Gaps;
import io.hudijoin.source.kafka.gaps.SkipGuard;
import io.hudijoin.source.kafka.versions.LatestVersions;
import java.util.List;
import java.util.UUID;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;

/** Flink's Kafka source on one topic, as a stream of keyed changes. */
public record KafkaCapture(DataStream<RowData> changes, DataStream<RowData> rejects) {
  public static final String RECORDS = "records";
  public static final String REJECTED = "rejected";
  public static final String SKIPPED = "skipped";
  public static final String LATE = "late";

  /**
   * @param properties the author's, as JSON
   * @param mirror a table that holds the topic's rows as they are, or null
   */
  public static KafkaCapture read(
      StreamExecutionEnvironment env,
      Node.KafkaScan scan,
      String properties,
      TopicStart start,
      TableSpec mirror,
      ProgressStore board) {
    String id = scan.source();
    KafkaSource<Received> source =
        KafkaSource.<Received>builder()
            .setProperties(ClientProperties.of(scan.topic(), properties))
            .setClientIdPrefix("hudijoin-" + UUID.randomUUID())
            .setTopics(scan.topic().topic())
            .setStartingOffsets(new TopicStart.Initializer(start))
            .setDeserializer(new Received.AsItIs())
            .build();
    SingleOutputStreamOperator<CounterUpdate> decoded =
        env.fromSource(
                new GapSource(source, new Gaps(board, id)),
                WatermarkStrategy.noWatermarks(),
                id,
                source.getProducedType())
            .uid(id)
            .transform(
                "decode",
                CounterUpdate.TYPE,
                new DecodeOperator(scan, new SkipGuard(scan, properties, start, board)))
            .uid(id + ":decode");
    Schema key = scan.schema().keeping(List.of());
    int width = key.columns().size();
    SingleOutputStreamOperator<RowData> changes =
        decoded
            .getSideOutput(DecodeOperator.VERSIONS)
            .keyBy(version -> Rows.view(version.key(), width), key.rowType())
            .transform("latest", scan.schema().rowType(), new LatestVersions(scan, mirror, board))
            .uid(id + ":latest");
    Reporter.report(decoded.union(changes.getSideOutput(LatestVersions.TALLIES)), board, id);
    return new KafkaCapture(
        changes,
        decoded
            .getSideOutput(DecodeOperator.REJECTS)
            .union(changes.getSideOutput(DecodeOperator.REJECTS)));
  }
}
