package io.hudijoin.hudi.rows;

import io.hudijoin.hudi.TableInfo;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;

/**
 * Names the file group of each bucket in each partition.
 *
 * <p>An incremental query in Hudi 0.x and 1.0 tells files apart by their ids or names alone, and
 * would lose rows if two partitions had the same. So the id ends with a hash of the partition,
 * except in version 9, which those releases cannot read and earlier tables have. Not thread-safe.
 */
public final class FileIds {
  private final List<String> buckets;
  private final boolean hashed;
  private final Map<String, List<String>> recent = new HashMap<>();

  public FileIds(TableInfo table, int version) {
    buckets = IntStream.range(0, table.buckets()).mapToObj(table::fileId).toList();
    hashed = version < 9 && table.layout().partitioned();
  }

  /** In the order of the buckets. */
  public List<String> in(String partition) {
    if (!hashed) {
      return buckets;
    }
    if (recent.size() * buckets.size() > 100_000) {
      recent.clear();
    }
    return recent.computeIfAbsent(partition, this::hashedFor);
  }

  private List<String> hashedFor(String partition) {
    UUID hash = UUID.nameUUIDFromBytes(partition.getBytes(StandardCharsets.UTF_8));
    String digits = HexFormat.of().toHexDigits(hash.getMostSignificantBits());
    return buckets.stream().map(id -> id + digits + "-0").toList();
  }
}
