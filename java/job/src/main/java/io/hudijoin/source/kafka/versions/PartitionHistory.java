package io.hudijoin.source.kafka.versions;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.hudijoin.codec.Json;
import io.hudijoin.codec.JsonCodec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** What a partition's earlier records tell about the meaning of its next. Its fields are stored. */
public final class PartitionHistory {
  /** Debezium's tombstone follows its delete at once, but other producers can come between. */
  private static final int MOST_DELETES = 64;

  public final int partition;

  /** By column, the type that Canal last gave for it. Its reader keeps this current. */
  public final Map<String, String> types = new HashMap<>();

  /** Of the last record that it knows of. */
  public long offset = -1;

  /** Whether a record's key has been something other than the key of its row. */
  public boolean strayKeys;

  /** Hashes of the record keys of the last deletes. */
  @JsonProperty private final List<Long> deletes = new ArrayList<>();

  PartitionHistory(@JsonProperty("partition") int partition) {
    this.partition = partition;
  }

  void noteChange(byte[] key, boolean delete) {
    if (!deletes.isEmpty()) {
      deletes.remove(hash(key));
    }
    if (delete) {
      deletes.add(hash(key));
      deletes.subList(0, Math.max(0, deletes.size() - MOST_DELETES)).clear();
    }
  }

  boolean hasJustDeleted(byte[] key) {
    return deletes.contains(hash(key));
  }

  /** A checkpoint is written while the next records are read. */
  public PartitionHistory copy() {
    return Json.parse(Json.print(this), PartitionHistory.class);
  }

  /** Wide enough that a tombstone is never taken for that of another key. */
  private static Long hash(byte[] key) {
    return UUID.nameUUIDFromBytes(key).getLeastSignificantBits();
  }

  /** The stored form. */
  public static final class Format extends JsonCodec<PartitionHistory> {}
}
