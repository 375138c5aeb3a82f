package io.hudijoin.catalog;

import io.hudijoin.description.catalog.Address;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Findings;
import io.hudijoin.error.Refusal;
import io.hudijoin.hudi.sync.Outline;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.flink.shaded.guava31.com.google.common.collect.Iterables;

/**
 * Brings catalogs in line with tables, in one round. It goes by what a catalog has now, so a round
 * that was cut short is finished by the next. A catalog that is away is asked only once.
 */
final class Registrar implements AutoCloseable {
  /** The most partitions that Glue takes in one call. */
  static final int BATCH = 100;

  private final Map<Address, Client> clients = new HashMap<>();
  private final Map<Address, Refusal> away = new HashMap<>();

  /** A name that is taken is refused, once the table has its other names. */
  void register(Listing listing, Outline table) {
    using(listing, client -> register(client, listing, table)).requireNone();
  }

  /** The entry that has a name now. */
  Optional<Entry> find(Listing listing, String name) {
    return using(listing, client -> client.find(listing.database(), name));
  }

  @Override
  public void close() {
    clients.values().forEach(Client::close);
  }

  private <T> T using(Listing listing, Function<Client, T> work) {
    if (away.containsKey(listing.address())) {
      throw away.get(listing.address());
    }
    try {
      return work.apply(clients.computeIfAbsent(listing.address(), Client::open));
    } catch (Refusal refusal) {
      if (refusal.cause() == Cause.UNREACHABLE) {
        away.put(listing.address(), refusal);
      }
      throw refusal;
    }
  }

  private static Findings register(Client client, Listing listing, Outline table) {
    requireDatabase(client, listing);
    Findings taken = new Findings();
    for (Entry wanted : listing.entries(table)) {
      Optional<Entry> found = client.find(wanted.database(), wanted.name());
      if (found.isPresent() && !found.get().isAt(wanted.location())) {
        taken.note(listing.taken(found.get()));
        continue;
      }
      Entry next = found.map(wanted::over).orElse(wanted);
      if (found.isEmpty()) {
        client.create(next);
      } else if (!next.equals(found.get())
          && !(found.get().canBecome(next) && client.alter(next))) {
        client.drop(next);
        client.create(next);
      }
      if (!next.partitionKeys().isEmpty()) {
        setPartitions(client, next, listing.partitions(table));
      }
    }
    if (table.copyOnWrite()) {
      // It may have been merge-on-read.
      for (String suffix : List.of(Listing.READ_OPTIMIZED, Listing.REAL_TIME)) {
        client
            .find(listing.database(), listing.name() + suffix)
            .filter(left -> left.isAt(listing.location()))
            .ifPresent(client::drop);
      }
    }
    return taken;
  }

  private static void requireDatabase(Client client, Listing listing) {
    if (client.hasDatabase(listing.database())) {
      return;
    } else if (listing.wish().needsDatabase()) {
      throw Cause.TABLE_MISSING.refusal(
          "There is no database %s in %s.".formatted(listing.database(), listing.address()),
          "create it, or remove 'hive_sync.auto_create_db' = 'false'.");
    }
    client.createDatabase(listing.database());
  }

  private static void setPartitions(Client client, Entry entry, Map<List<String>, String> wanted) {
    Set<List<String>> present = client.partitions(entry);
    for (var batch :
        Iterables.partition(
            Iterables.filter(wanted.keySet(), it -> !present.contains(it)), BATCH)) {
      client.addPartitions(entry, batch.stream().collect(Collectors.toMap(it -> it, wanted::get)));
    }
    present.stream()
        .filter(values -> !wanted.containsKey(values))
        .forEach(values -> client.dropPartition(entry, values));
  }
}
