package io.hudijoin.hudi.rows;

import java.util.Map;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.keygen.constant.KeyGeneratorType;

/**
 * Names the key generator of Hudi's that spells as {@link RecordKeys} and {@link Partitions} do.
 *
 * <p>For a partitioned table that is the custom one. The complex one spells a single key column as
 * {@code id:1} in most releases. And only under the custom one, with no types beside the partition
 * columns, does Spark with Hudi 1 take their values from the files. From a folder's name it gets
 * NULL for the empty string, and in an incremental query {@code a%2Fb} for {@code a/b}.
 */
public final class KeyGenerators {
  private KeyGenerators() {}

  /** Hudi 1 states only the type, but Hudi 0.x and Daft know only the class. */
  public static Map<String, String> properties(boolean partitioned) {
    // Not the Avro twins: Daft tells that a table has no partitions by this class's name.
    KeyGeneratorType type = partitioned ? KeyGeneratorType.CUSTOM : KeyGeneratorType.NON_PARTITION;
    return Map.of(
        HoodieTableConfig.KEY_GENERATOR_TYPE.key(), type.name(),
        HoodieTableConfig.KEY_GENERATOR_CLASS_NAME.key(), type.getClassName());
  }
}
