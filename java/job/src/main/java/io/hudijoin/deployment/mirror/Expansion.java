package io.hudijoin.deployment.mirror;

import io.hudijoin.deployment.Deployment;
import io.hudijoin.description.JobDefinition;
import io.hudijoin.description.JobDefinition.Mirror;
import io.hudijoin.description.JobDefinition.MySqlLogin;
import io.hudijoin.description.JobDefinition.MySqlTable;
import io.hudijoin.description.JobDescription;
import io.hudijoin.description.JobDescription.FromHudi;
import io.hudijoin.description.JobDescription.FromMySql;
import io.hudijoin.description.JobDescription.Server;
import io.hudijoin.description.JobDescription.Write;
import io.hudijoin.description.Skipped;
import io.hudijoin.description.StorableNames;
import io.hudijoin.error.Failure;
import io.hudijoin.error.Failures;
import io.hudijoin.error.Refusal;
import io.hudijoin.source.SourceCatalog;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Turns each mirror() of a job into writes. It starts from the tables that are deployed, which keep
 * their names, and adds those that MySQL has gained. A table that cannot be mirrored is skipped,
 * unless the job reads its mirror. It changes nothing.
 */
public final class Expansion {
  private final JobDefinition written;
  private final Deployment deployed;
  private final Map<String, MirroredTable> tables = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Set<Skipped> skipped = new LinkedHashSet<>();
  private final Map<String, Failure> dropped = new TreeMap<>();
  private final Set<String> unchanged = new TreeSet<>();
  private final Set<String> loading = new TreeSet<>();

  /** It has the tables that are deployed, and has asked no server. */
  public Expansion(JobDefinition written, Deployment deployed) {
    this.written = written;
    this.deployed = deployed;
    if (deployed.description() != null && written.hasMirrors()) {
      for (MySqlLogin login : written.logins()) {
        login.mirrors().forEach(mirror -> adopt(login, mirror));
      }
      skipped.addAll(deployed.description().skipped());
    }
  }

  private void adopt(MySqlLogin login, Mirror mirror) {
    for (Server server : deployed.description().servers()) {
      Predicate<String> matches = mirror.matcher(server.access().caseless());
      for (Write was : deployed.description().writes()) {
        if (was.input() instanceof FromMySql from
            && from.equals(new FromMySql(server.id(), mirror.database(), from.table()))
            && matches.test(from.table())
            && StorableNames.isNameOf(was.name(), mirror.prefix(), from.table())
            && isOf(login, server)) {
          MirroredTable table = MirroredTable.of(login, mirror, from.table(), was.name(), 0);
          if (!isWritten(was.name())
              && written.job().writes().stream().noneMatch(table::overlaps)) {
            tables.putIfAbsent(was.name(), table);
          }
        }
      }
    }
  }

  /** A server may have moved. It is another login's only if that has its address. */
  private boolean isOf(MySqlLogin login, Server server) {
    Predicate<MySqlLogin> isAt =
        each -> each.host().equals(server.host()) && each.port() == server.port();
    return isAt.test(login) || written.logins().stream().noneMatch(isAt);
  }

  /** Asks the servers which tables they have. It refuses if one does not answer. */
  public Expansion ask(Function<MySqlLogin, SourceCatalog> catalogs) {
    skipped.clear();
    for (MySqlLogin login : mirroring()) {
      try (SourceCatalog catalog = catalogs.apply(login)) {
        for (Mirror mirror : login.mirrors()) {
          List<String> listed = listed(mirror, catalog);
          compare(login, mirror, listed, catalog);
          newcomers(login, mirror, listed, catalog).forEach(table -> admit(table, catalog));
          if (listed.isEmpty()) {
            skipped.add(nothing(login, mirror));
          }
        }
      }
    }
    return this;
  }

  /**
   * What a new plan would take up: the tables that have been created or have come back, and the
   * skipped ones that have been altered. It asks the servers little.
   */
  public Set<String> news(Function<MySqlLogin, SourceCatalog> catalogs) {
    Set<String> news = new TreeSet<>();
    for (MySqlLogin login : mirroring()) {
      try (SourceCatalog catalog = catalogs.apply(login)) {
        for (Mirror mirror : login.mirrors()) {
          List<String> listed = listed(mirror, catalog);
          for (MirroredTable table : newcomers(login, mirror, listed, catalog)) {
            if (skipped.stream()
                .noneMatch(
                    each ->
                        each.table().equals(table.source().toString())
                            && each.definition() == table.definition())) {
              news.add(table.source().toString());
            }
          }
          Set<String> gone = deployed.dropped();
          named(login, mirror)
              .filter(
                  table -> gone.contains(table.name()) && listed.contains(table.source().name()))
              .forEach(table -> news.add(table.source().toString()));
        }
      }
    }
    return news;
  }

  private List<MySqlLogin> mirroring() {
    return written.logins().stream().filter(login -> !login.mirrors().isEmpty()).toList();
  }

  private static List<String> listed(Mirror mirror, SourceCatalog catalog) {
    return catalog.tables(mirror.database()).stream()
        .filter(mirror.matcher(catalog.caseless()))
        .toList();
  }

  private Stream<MirroredTable> named(MySqlLogin login, Mirror mirror) {
    return tables.values().stream().filter(table -> table.isNamedBy(login, mirror));
  }

  /**
   * Another server at the address may be an empty replica, so it has dropped nothing. A job that
   * refills only when asked would not notice that a table is back, so it has none dropped either.
   */
  private void compare(
      MySqlLogin login, Mirror mirror, List<String> listed, SourceCatalog catalog) {
    List<MirroredTable> known =
        named(login, mirror).filter(table -> !loading.contains(table.name())).toList();
    if (known.isEmpty()) {
      return;
    }
    String uuid = catalog.uuid();
    JobDescription before = deployed.description();
    boolean sameServer =
        before.servers().stream().anyMatch(was -> was.primary().uuid().equals(uuid));
    for (MirroredTable table : known) {
      if (sameServer && before.writes().contains(table.write())) {
        unchanged.add(table.name());
      }
      if (!listed.contains(table.source().name())
          && (sameServer || deployed.dropped().contains(table.name()))
          && !written.manualRefill()
          && !isRead(table)
          && catalog.lacks(table.source())) {
        dropped.put(table.name(), table.dropped());
      }
    }
  }

  private List<MirroredTable> newcomers(
      MySqlLogin login, Mirror mirror, List<String> listed, SourceCatalog catalog) {
    Map<String, String> given = new HashMap<>();
    named(login, mirror).forEach(table -> given.put(table.source().name(), table.name()));
    Map<String, String> names = StorableNames.ofTables(mirror.prefix(), listed, given);
    List<MirroredTable> found = new ArrayList<>();
    for (String table : listed) {
      if (!given.containsKey(table) && !isWritten(names.get(table))) {
        int definition = catalog.definition(mirror.table().named(table));
        found.add(MirroredTable.of(login, mirror, table, names.get(table), definition));
      }
    }
    return found;
  }

  private void admit(MirroredTable table, SourceCatalog catalog) {
    MirroredTable namesake = tables.get(table.name());
    if (namesake != null) {
      String found =
          "The name %s is taken by the mirror of %s.".formatted(table.name(), namesake.source());
      skipped.add(table.skipped(found, "give one of the mirror() calls a prefix=."));
      return;
    } else if (written.job().writes().stream().anyMatch(table::overlaps)) {
      String found =
          "Its folder %s overlaps that of another table of the job."
              .formatted(table.write().path());
      skipped.add(table.skipped(found, "give that table another path=."));
      return;
    }
    tables.put(table.name(), table);
    loading.add(table.name());
    try {
      catalog.examine(table.source());
    } catch (Refusal unfit) {
      skip(table.name(), Failures.lasting(unfit).orElseThrow(() -> unfit));
    }
  }

  private static Skipped nothing(MySqlLogin login, Mirror mirror) {
    String found = "A mirror() matches none of the tables of %s that %s may read at %s:%d.";
    return new Skipped(
        mirror.database(),
        0,
        found.formatted(mirror.database(), login.user(), login.host(), login.port()),
        "check the database's name, the user's grants, include= and exclude=. Each is a regular"
            + " expression for whole names.");
  }

  /** Leaves out a table that is still to be loaded, if it can. Returns whether it is left out. */
  public boolean skip(String name, Refusal why) {
    MirroredTable table = tables.get(name);
    if (table != null && loading.contains(name) && !isRead(table)) {
      tables.remove(name);
      skipped.add(table.skipped(why.found(), why.fix() + " Or leave it out with exclude=."));
    }
    return loading.contains(name) && !tables.containsKey(name);
  }

  /** Has some of the {@link #dropped} tables leave the job. Their files stay. */
  public void forget(Predicate<Write> unwanted) {
    for (MirroredTable table : List.copyOf(tables.values())) {
      if (dropped.containsKey(table.name()) && unwanted.test(table.write())) {
        dropped.remove(table.name());
        tables.remove(table.name());
      }
    }
  }

  /**
   * By name, why each table stays as it is: MySQL no longer has it, and the job does not read it.
   */
  public Map<String, Failure> dropped() {
    return dropped;
  }

  /** The deployed tables whose author has changed nothing about them. */
  public Set<String> unchanged() {
    return unchanged;
  }

  /** The job, as if its author had written each table out. */
  public JobDefinition definition() {
    if (!written.hasMirrors()) {
      return written;
    }
    Stream<Write> mirrored = tables.values().stream().map(MirroredTable::write);
    List<Write> writes = Stream.concat(mirrored, written.job().writes().stream()).toList();
    List<MySqlLogin> logins = new ArrayList<>();
    for (MySqlLogin login : written.logins()) {
      Stream<MySqlTable> more =
          tables.values().stream()
              .filter(table -> table.login().id().equals(login.id()))
              .map(MirroredTable::source);
      logins.add(login.reading(Stream.concat(login.tables().stream(), more).toList()));
    }
    return new JobDefinition(
        written.job().writing(writes, List.copyOf(skipped)), logins, written.manualRefill());
  }

  private boolean isWritten(String name) {
    return written.job().writes().stream().map(Write::name).anyMatch(name::equalsIgnoreCase);
  }

  private boolean isRead(MirroredTable table) {
    return written.job().writes().stream()
        .flatMap(write -> write.input().leaves())
        .anyMatch(new FromHudi(table.write().path())::equals);
  }
}
