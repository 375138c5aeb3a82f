package io.hudijoin.source.kafka;

import io.hudijoin.codec.Json;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Findings;
import io.hudijoin.error.Refusal;
import io.hudijoin.hudi.Replacement;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Node.KafkaScan;
import io.hudijoin.plan.Plan;
import io.hudijoin.progress.CounterUpdate;
import io.hudijoin.progress.ProgressEntry;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.progress.Reporter;
import io.hudijoin.row.KeyOf;
import io.hudijoin.row.Rows;
import io.hudijoin.source.Copies;
import io.hudijoin.source.SourceHandle;
import io.hudijoin.source.SourceKind;
import io.hudijoin.source.kafka.gaps.Compaction;
import io.hudijoin.source.kafka.gaps.GapSource;
import io.hudijoin.source.kafka.gaps.Gaps;
import io.hudijoin.source.kafka.gaps.LossWatch;
import io.hudijoin.source.kafka.gaps.SkipGuard;
import io.hudijoin.source.kafka.versions.LatestVersions;
import io.hudijoin.storage.Location;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.IOUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One way to read one topic: Flink's Kafka source, then the decoder, then the latest versions. */
final class TopicHandle implements SourceHandle {
  private static final Logger LOG = LoggerFactory.getLogger(TopicHandle.class);

  private final Plan plan;
  private final KafkaScan scan;
  private final ProgressStore progress;
  private final Location starts;
  private final String properties;
  private TopicStart start;
  private TopicClient client;
  private LossWatch losses;
  private Compaction settled;
  private DataStream<RowData> rejects;
  private boolean closed;

  TopicHandle(SourceKind.Context job, KafkaScan scan) {
    this.scan = scan;
    plan = job.plan();
    progress = job.progress();
    properties = job.secrets().get(scan.topic().login());
    starts = job.folder().resolve("topics");
    start = Json.read(startFile(scan.source()), TopicStart.class).orElse(null);
  }

  @Override
  public List<KafkaScan> scans() {
    return List.of(scan);
  }

  @Override
  public Optional<String> label() {
    return Optional.of("the source of topic " + scan.topic().topic());
  }

  /** Properties that are missing have been reported already. */
  @Override
  public void check(Resumption run, Findings findings) {
    if (properties != null) {
      findings.passes(() -> settle(run));
    }
  }

  /** Refuses a topic that has lost records. */
  @Override
  public void settle(Resumption run) {
    boolean resumes = run.resumes().test(id());
    Optional<TopicStart> earlier =
        run.forerunner().apply(id()).flatMap(id -> Json.read(startFile(id), TopicStart.class));
    if (earlier.isPresent()) {
      start = again(earlier.get());
    } else if (start == null
        || !resumes && !(run.retries() && start.asked().equals(scan.topic().start()))) {
      start = client().start();
    }
    client().requireWhole(start, resumes ? losses()::next : start::of);
    long retention = client().tombstoneMillis();
    settled =
        resumes
            ? losses().requireDeletes(retention, lastCaughtUp()).keeping(retention)
            : Compaction.since(System.currentTimeMillis(), start.offsets(), retention);
  }

  /** Refuses a refill unless the topic still has every record that decided on a row. */
  private TopicStart again(TopicStart first) {
    Map<Integer, Long> ends = client().ends(first);
    // Compaction keeps a key's last record, which need not be its newest, nor a whole or a good
    // one.
    boolean needsAll = scan.topic().orderBy() != null || scan.topic().rejects() != null;
    boolean thinned = needsAll && client().tombstoneMillis() != Compaction.FOREVER;
    if (!client().beginsBy(first)
        || thinned
            && ends.keySet().stream()
                .anyMatch(
                    each ->
                        client().firstMissing(each, first.of(each), ends.get(each))
                            < ends.get(each))) {
      List<String> tables = readers().map(Plan.Table::name).toList();
      String found =
          "A refill of %s must read the topic %s again. Kafka has deleted records of it, and no"
              + " other table is its mirror.";
      throw Cause.JOB_CHANGED
          .refusal(
              found.formatted(String.join(", ", tables), scan.name()),
              "undo the change. Or, to keep only what the topic still holds, "
                  + Refusal.rebuild(tables))
          .about(tables);
    }
    return new TopicStart(first.format(), first.asked(), first.topicId(), first.offsets(), ends);
  }

  private Location startFile(String source) {
    return starts.resolve(URLEncoder.encode(source, StandardCharsets.UTF_8) + ".json");
  }

  private Stream<Plan.Table> readers() {
    return plan.tables().stream().filter(table -> table.nodes(KafkaScan.class).contains(scan));
  }

  @Override
  public Optional<End> loadedAt() {
    return Optional.ofNullable(start.loadedAt()).map(offsets -> new End(0, offsets));
  }

  @Override
  public void save() {
    Json.write(startFile(id()), start);
    settled.post(progress, id());
    Map<Integer, Long> read = progress.read(id()).offsets();
    LOG.info("Source {} has the start offsets {}, and has read to {}", id(), start.offsets(), read);
  }

  @Override
  public Map<KafkaScan, DataStream<RowData>> stream(
      StreamExecutionEnvironment env, String jobId, boolean onCluster) {
    KafkaSource<Received> kafka =
        KafkaSource.<Received>builder()
            .setProperties(ClientProperties.of(scan.topic(), properties))
            .setClientIdPrefix("hudijoin-" + UUID.randomUUID())
            .setTopics(scan.topic().topic())
            .setStartingOffsets(new TopicStart.Initializer(start))
            .setDeserializer(new Received.AsItIs())
            .build();
    GapSource source = new GapSource(kafka, new Gaps(progress, id()));
    SkipGuard guard = new SkipGuard(scan, properties, start, progress);
    SingleOutputStreamOperator<CounterUpdate> decoded =
        env.fromSource(source, WatermarkStrategy.noWatermarks(), id(), kafka.getProducedType())
            .uid(id())
            .transform("decode", CounterUpdate.TYPE, new DecodeOperator(scan, guard))
            .uid(id() + ":decode");
    int width = scan.schema().key().size();
    SingleOutputStreamOperator<RowData> changes =
        decoded
            .getSideOutput(DecodeOperator.VERSIONS)
            .keyBy(version -> Rows.view(version.key(), width), new KeyOf(scan.schema()).type())
            .transform(
                "latest", scan.schema().rowType(), new LatestVersions(scan, mirror(), progress))
            .uid(id() + ":latest");
    Reporter.report(decoded.union(changes.getSideOutput(LatestVersions.TALLIES)), progress, id());
    rejects =
        decoded
            .getSideOutput(DecodeOperator.REJECTS)
            .union(changes.getSideOutput(DecodeOperator.REJECTS));
    return Map.of(scan, changes);
  }

  /** Its bad records, once its stream is built. */
  DataStream<RowData> rejects() {
    return rejects;
  }

  @Override
  public Optional<End> end() {
    long asked = System.currentTimeMillis();
    Map<Integer, Long> ends = client().ends(start);
    losses().noteTails(asked);
    return Optional.of(new End(0, ends));
  }

  /** The name has a suffix if an earlier source reads the topic too. */
  @Override
  public Optional<Records> records() {
    ProgressEntry posted = progress.read(id());
    return Optional.of(
        new Records(
            id().substring(id().indexOf(':') + 1),
            posted.count(DecodeOperator.RECORDS),
            posted.count(DecodeOperator.REJECTED),
            posted.count(DecodeOperator.SKIPPED),
            posted.count(DecodeOperator.LATE)));
  }

  @Override
  public void scan(Copies copies) throws Exception {
    new TopicReplay(plan, scan, client(), start, copies).run();
  }

  /** A group's offsets are for those who watch its lag. The job resumes from its own state. */
  @Override
  public void stopped() {
    Map<Integer, Long> read = losses().read();
    if (!read.isEmpty()) {
      if (scan.topic().group() != null) {
        client().commit(read);
      }
      losses().noteStop(read);
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    IOUtils.closeAllQuietly(client, losses);
  }

  private synchronized TopicClient client() {
    if (closed) {
      throw TopicClient.stopped();
    } else if (client == null) {
      client = new TopicClient(scan, properties);
    }
    return client;
  }

  private synchronized LossWatch losses() {
    if (losses == null) {
      losses = new LossWatch(scan, client(), start, progress);
    }
    return losses;
  }

  /** When a table last held all of the topic. */
  private long lastCaughtUp() {
    return readers()
        .mapToLong(table -> progress.read(ProgressStore.asOf(table.name())).position())
        .reduce(0, Math::max);
  }

  /** A table that holds the topic's rows as they are, under whatever names, or null. */
  private TableSpec mirror() {
    for (Plan.Table table : plan.tables()) {
      Node rows = table.input();
      while (rows instanceof Node.Calc calc && calc.calculation().changesNothing()) {
        rows = calc.input();
      }
      if (rows.equals(scan) && !Replacement.isUnderWay(table.write().path())) {
        return table.forWriting();
      }
    }
    return null;
  }
}
