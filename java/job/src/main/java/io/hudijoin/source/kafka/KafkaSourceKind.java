package io.hudijoin.source.kafka;

import io.hudijoin.description.JobDescription.FromKafka;
import io.hudijoin.description.JobDescription.Input;
import io.hudijoin.expression.FlinkSql;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Node.KafkaScan;
import io.hudijoin.plan.Plan;
import io.hudijoin.plan.types.TopicColumns;
import io.hudijoin.source.Copies;
import io.hudijoin.source.SourceHandle;
import io.hudijoin.source.SourceKind;
import io.hudijoin.source.kafka.versions.Decoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;

/** Kafka, with a source for each topic. The tables of bad records hang on those sources. */
public final class KafkaSourceKind implements SourceKind {
  /** A decoder refuses format options that are wrong or missing. */
  @Override
  public void requireValid(Plan plan) {
    plan.nodes(KafkaScan.class).forEach(Decoder::new);
  }

  @Override
  public void checkUnplanned(Input input, Map<String, String> secrets) {
    if (input instanceof FromKafka topic && secrets.containsKey(topic.login())) {
      KafkaScan scan = TopicColumns.scan(topic.topic(), topic, new FlinkSql());
      try (TopicClient client = new TopicClient(scan, secrets.get(topic.login()))) {
        client.start();
      }
    }
  }

  @Override
  public List<SourceHandle> open(Context job) {
    List<TopicHandle> topics =
        job.plan().nodes(KafkaScan.class).stream().map(scan -> new TopicHandle(job, scan)).toList();
    List<SourceHandle> all = new ArrayList<>(topics);
    job.plan().nodes(Node.Rejects.class).forEach(scan -> all.add(new BadRecords(scan, topics)));
    return all;
  }

  /** It comes after the topics, whose streams and readings give its rows. */
  private record BadRecords(Node.Rejects scan, List<TopicHandle> topics) implements SourceHandle {
    @Override
    public List<Node.Rejects> scans() {
      return List.of(scan);
    }

    @Override
    public Map<Node.Rejects, DataStream<RowData>> stream(
        StreamExecutionEnvironment env, String jobId, boolean onCluster) {
      Stream<TopicHandle> feeds = topics.stream().filter(each -> scan.feeds().contains(each.id()));
      return Map.of(scan, feeds.map(TopicHandle::rejects).reduce(DataStream::union).orElseThrow());
    }

    @Override
    public Optional<End> end() {
      return Optional.empty();
    }

    @Override
    public void scan(Copies copies) {}
  }
}
