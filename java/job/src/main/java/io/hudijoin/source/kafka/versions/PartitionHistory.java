package io.hudijoin.source.kafka.versions;

import io.hudijoin.codec.JsonCodec;
import io.hudijoin.source.kafka.Received;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** What a partition's earlier records tell about the meaning of its next. */
public final class PartitionHistory {
  /** Debezium's tombstone follows its delete at once, but other producers can come between. */
  private static final int MOST_DELETES = 64;

  private final int partition;
  private final List<Long> deletes;
  private final Map<String, String> types;
  private long offset;
  private boolean strayKeys;

  /**
   * The same in a checkpoint.
   *
   * @param offset of the last record that it knows of
   * @param deletes hashes of the record keys of the last deletes
   */
  public record Saved(
      int partition,
      long offset,
      boolean strayKeys,
      List<Long> deletes,
      Map<String, String> types) {}

  PartitionHistory(int partition) {
    this(new Saved(partition, -1, false, List.of(), Map.of()));
  }

  public PartitionHistory(Saved saved) {
    partition = saved.partition;
    offset = saved.offset;
    strayKeys = saved.strayKeys;
    deletes = new ArrayList<>(saved.deletes);
    types = new HashMap<>(saved.types);
  }

  public Saved saved() {
    return new Saved(partition, offset, strayKeys, List.copyOf(deletes), Map.copyOf(types));
  }

  void reach(Received record) {
    offset = record.offset();
  }

  /** Whether a record's key has been something other than the key of its row. */
  boolean hasStrayKeys() {
    return strayKeys;
  }

  void noteStrayKey() {
    strayKeys = true;
  }

  void noteChange(byte[] key, boolean delete) {
    if (deletes.isEmpty() && !delete) {
      return;
    }
    Long hash = hash(key);
    deletes.remove(hash);
    if (delete) {
      deletes.add(hash);
      deletes.subList(0, Math.max(0, deletes.size() - MOST_DELETES)).clear();
    }
  }

  boolean hasJustDeleted(byte[] key) {
    return deletes.contains(hash(key));
  }

  /** Wide enough that a tombstone is never taken for that of another key. */
  private static long hash(byte[] key) {
    return UUID.nameUUIDFromBytes(key).getLeastSignificantBits();
  }

  /** By column, the type that Canal last gave for it. The caller keeps it current. */
  public Map<String, String> types() {
    return types;
  }

  /** The stored form. */
  public static final class Format extends JsonCodec<Saved> {}
}
