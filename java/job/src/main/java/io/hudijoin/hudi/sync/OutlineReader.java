package io.hudijoin.hudi.sync;

import io.hudijoin.hudi.TableClient;
import io.hudijoin.hudi.Timeline;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hudi.HoodieVersion;
import org.apache.hudi.common.engine.HoodieLocalEngineContext;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.model.HoodieTableType;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.schema.HoodieSchemaUtils;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.TableSchemaResolver;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.util.PartitionPathEncodeUtils;

/**
 * Reads a table's {@link Outline} again and again. It lists the folders once, and then learns of
 * new ones from the commits. Not thread-safe.
 */
public final class OutlineReader {
  private final String path;
  private Set<HoodieInstant> seen = Set.of();
  private Outline last;

  public OutlineReader(String path) {
    this.path = path;
  }

  public Outline read() {
    HoodieTableMetaClient meta = TableClient.meta(path);
    HoodieTimeline commits =
        meta.getActiveTimeline().getCommitsTimeline().filterCompletedInstants();
    List<String> partitionBy =
        List.of(meta.getTableConfig().getPartitionFields().orElse(new String[0]));
    // Asked for them, the resolver would open a data file to see which of Hudi's columns there are.
    HoodieSchema own = new TableSchemaResolver(meta).getTableSchemaIfPresent(false).get();
    last =
        new Outline(
            meta.getTableType() == HoodieTableType.COPY_ON_WRITE,
            HoodieSchemaUtils.addMetadataFields(own).toAvroSchema().getFields(),
            partitionBy,
            partitionBy.isEmpty() ? Set.of() : partitions(meta, commits, partitionBy),
            stamps(commits));
    seen = Set.copyOf(commits.getInstants());
    return last;
  }

  /** The value that a folder's name spells, as Hudi and Hive both escape it. */
  public static String unescape(String spelt) {
    return PartitionPathEncodeUtils.unescapePathName(spelt);
  }

  private Set<String> partitions(
      HoodieTableMetaClient meta, HoodieTimeline commits, List<String> partitionBy) {
    List<HoodieInstant> news =
        commits.getInstantsAsStream().filter(commit -> !seen.contains(commit)).toList();
    // If the oldest commit is new too, others before it may have been archived unseen.
    if (news.size() == commits.countInstants()
        || !seen.contains(commits.firstInstant().get())
        || news.stream().anyMatch(TableClient::replaces)
        || !last.partitionBy().equals(partitionBy)) {
      var engine = new HoodieLocalEngineContext(meta.getStorageConf());
      return within(FSUtils.getAllPartitionPaths(engine, meta, false), partitionBy);
    }
    Set<String> all = new HashSet<>(last.partitions());
    for (HoodieInstant commit : news) {
      Set<String> written = Timeline.metadata(commits, commit).getWritePartitionPaths();
      all.addAll(within(List.copyOf(written), partitionBy));
    }
    return all;
  }

  /** The files of an earlier partitioning stay for a while. */
  private static Set<String> within(List<String> folders, List<String> partitionBy) {
    String columns = String.join("=/", partitionBy) + "=";
    return folders.stream()
        .filter(folder -> folder.replaceAll("=[^/]*", "=").equals(columns))
        .collect(Collectors.toSet());
  }

  private static Map<String, String> stamps(HoodieTimeline commits) {
    Map<String, String> stamps = new HashMap<>();
    stamps.put(HoodieVersion.HOODIE_WRITER_VERSION, HoodieVersion.get());
    commits.lastInstant().ifPresent(it -> stamps.put("last_commit_time_sync", it.requestedTime()));
    commits
        .getLatestCompletionTime()
        .ifPresent(time -> stamps.put("last_commit_completion_time_sync", time));
    return stamps;
  }
}
