package io.hudijoin.catalog;

import io.hudijoin.description.catalog.Address;
import io.hudijoin.error.Cause;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A connection to a catalog, for one thread. No call deletes a file. A fault is a refusal, whose
 * cause is {@link Cause#UNREACHABLE} if it concerns every table.
 */
interface Client extends AutoCloseable {
  static Client open(Address address) {
    try {
      return address instanceof Address.Hive hive
          ? new HiveClient(hive)
          : new GlueCatalogClient((Address.Glue) address);
    } catch (NoClassDefFoundError e) {
      throw Cause.ENVIRONMENT.refusal(
          "The client for %s is not among the job's jars: %s.".formatted(address, e.getMessage()),
          "install hudijoin again. On a cluster, write the bundle again and deploy all its jars.");
    }
  }

  boolean hasDatabase(String name);

  /** Another may have been quicker, which is no fault. */
  void createDatabase(String name);

  Optional<Entry> find(String database, String name);

  void create(Entry entry);

  /** Its partitions get the columns too. Returns false if the catalog allows no such change. */
  boolean alter(Entry entry);

  void drop(Entry entry);

  /** The values of each. */
  Set<List<String>> partitions(Entry entry);

  /** {@code partitions} has each location by its values. */
  void addPartitions(Entry entry, Map<List<String>, String> partitions);

  void dropPartition(Entry entry, List<String> values);

  @Override
  void close();
}
