package io.hudijoin.source.mysql;

import io.hudijoin.codec.Json;
import io.hudijoin.description.Secret;
import io.hudijoin.progress.CheckpointRequest;
import io.hudijoin.source.mysql.binlog.BinlogCursor;
import io.hudijoin.source.mysql.binlog.Handover;
import io.hudijoin.source.mysql.binlog.ResumePoint;
import io.hudijoin.source.mysql.server.Login;
import io.hudijoin.source.mysql.server.ServerLookups;
import io.hudijoin.source.mysql.server.Tls;
import io.hudijoin.source.mysql.snapshot.Chunks;
import io.hudijoin.source.mysql.values.DebeziumTableStub;
import io.hudijoin.storage.Location;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.cdc.connectors.mysql.source.MySqlSource;
import org.apache.flink.cdc.connectors.mysql.source.offset.BinlogOffset;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSplit;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSplitSerializer;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/**
 * Flink CDC's source as we set it up, between a {@link GuardedEnumerator} and a {@link
 * GuardedReader}.
 *
 * @param identity tells this source's binlog connections from those of any other
 * @param apart whether the job has another source for the same server
 * @param rate the most rows that its snapshot reads in a second, or null
 * @param sizes about how many rows each stream's table has
 */
record GuardedSource(
    String identity,
    Login login,
    Secret password,
    int readers,
    Selection.Spec spec,
    String serverUuid,
    Handover handover,
    boolean apart,
    Integer rate,
    List<Long> sizes,
    CheckpointRequest checkpoint)
    implements Source<Captured, MySqlSplit, GuardedEnumerator.State> {

  private static final int LOWEST_SERVER_ID = 1_000_000;
  private static final int SERVER_IDS = 2_000_000_000;

  /** Sparser keys are cut by asking, so that a dense stretch makes no huge chunk. */
  private static final double MOST_KEYS_A_ROW = 8;

  @Override
  public Boundedness getBoundedness() {
    return Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public GuardedReader createReader(SourceReaderContext context) throws Exception {
    return new GuardedReader(unguarded().createReader(context), this, context);
  }

  @Override
  public GuardedEnumerator createEnumerator(SplitEnumeratorContext<MySqlSplit> context) {
    return new GuardedEnumerator(this, context, null);
  }

  @Override
  public GuardedEnumerator restoreEnumerator(
      SplitEnumeratorContext<MySqlSplit> context, GuardedEnumerator.State saved) {
    return new GuardedEnumerator(this, context, saved);
  }

  @Override
  public SimpleVersionedSerializer<MySqlSplit> getSplitSerializer() {
    return MySqlSplitSerializer.INSTANCE;
  }

  @Override
  public SimpleVersionedSerializer<GuardedEnumerator.State> getEnumeratorCheckpointSerializer() {
    return new GuardedEnumerator.Format();
  }

  void requireAvailable(BinlogOffset offset) {
    ResumePoint.of(serverUuid, offset).requireAvailable(login, password.reveal(), spec);
  }

  /** Null while it does not answer. */
  String answeringUuid() {
    try (ServerLookups server = new ServerLookups(login, password.reveal())) {
      return server.uuid();
    } catch (RuntimeException away) {
      return null;
    }
  }

  void post(BinlogOffset offset) {
    Location bookmark = ResumePoint.bookmark(handover.store(), handover.source());
    Json.write(bookmark, ResumePoint.of(serverUuid, offset));
  }

  /** Says where a checkpoint cuts the binlog. */
  void stand(long checkpoint, BinlogOffset offset) {
    String server = login.host() + ":" + login.port();
    handover
        .store()
        .cuts()
        .stand(checkpoint, BinlogCursor.position(offset, handover.source(), server));
  }

  MySqlSource<Captured> unguarded() {
    int firstId = LOWEST_SERVER_ID + Math.floorMod(identity.hashCode(), SERVER_IDS);
    return MySqlSource.<Captured>builder()
        .hostname(login.host())
        .port(login.port())
        .username(login.user())
        .password(password.reveal())
        .databaseList(patterns(CapturedTable::databases, DebeziumTableStub.ALIAS_DATABASE))
        .tableList(
            patterns(
                table -> "(?:%s)\\.(?:%s)".formatted(table.databases(), table.tables()),
                DebeziumTableStub.ALIAS_DATABASE + "\\.t\\w+"))
        .serverId(firstId + "-" + (firstId + readers))
        .serverTimeZone("UTC")
        .splitSize(chunkRows())
        .distributionFactorUpper(MOST_KEYS_A_ROW)
        .assignUnboundedChunkFirst(true)
        // The backfill misplaces text keys and can hang. Without it changes repeat, which is
        // harmless to upserts.
        .skipSnapshotBackfill(true)
        .includeSchemaChanges(true)
        .heartbeatInterval(Duration.ofMillis(100), true)
        .jdbcProperties(jdbcProperties())
        .debeziumProperties(debeziumProperties())
        .deserializer(new RowBatch.Decoder())
        .build();
  }

  /** Under a rate, each reader takes at most a second's worth at once. */
  private int chunkRows() {
    return rate == null ? Chunks.ROWS : Math.max(2, Math.min(Chunks.ROWS, rate / readers));
  }

  /** Debezium splits its lists at commas, and matches without regard to case unless told. */
  private String[] patterns(Function<CapturedTable, String> pattern, String aliases) {
    String flags = spec.caseless() ? "(?iu)" : "(?-i)";
    return Stream.concat(spec.tables().stream().map(pattern), Stream.of(aliases))
        .map(each -> flags + "(?:" + each.replace(",", "\\,") + ")")
        .distinct()
        .toArray(String[]::new);
  }

  /** Flink CDC pastes them into a URL. */
  private Properties jdbcProperties() {
    Properties jdbc = login.settings();
    jdbc.replaceAll((name, value) -> URLEncoder.encode((String) value, StandardCharsets.UTF_8));
    return jdbc;
  }

  private Properties debeziumProperties() {
    Properties debezium = Tls.forBinlog(login);
    debezium.setProperty(Selection.SETTING, Json.print(spec));
    debezium.setProperty("database." + Chunks.SETTING, Integer.toString(chunkRows()));
    // How long a batch waits to fill, as at the end of each chunk.
    debezium.setProperty("poll.interval.ms", "10");
    return debezium;
  }
}
