package io.hudijoin.description;

import io.hudijoin.codec.Json;
import io.hudijoin.description.JobDescription.FromMySql;
import io.hudijoin.description.JobDescription.Input;
import io.hudijoin.description.JobDescription.Shards;
import io.hudijoin.description.JobDescription.Write;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A job as its author wrote it, with nothing looked up yet and no secret. Asking MySQL turns it
 * into a whole {@link JobDescription}. A bundle holds it.
 *
 * @param job has no servers and no estimates. Its MySQL inputs name a login's id as their server
 * @param manualRefill whether a table that must be read again waits for its author
 */
public record JobDefinition(JobDescription job, List<MySqlLogin> logins, boolean manualRefill) {
  public static JobDefinition parse(String json) {
    JobDefinition definition = Json.parse(json, JobDefinition.class);
    definition.job.requireKnownVersion();
    return definition;
  }

  /** For another machine: each login has the certificates that were found, and names no file. */
  public JobDefinition portable(JobDescription found) {
    List<MySqlLogin> settled = new ArrayList<>();
    for (MySqlLogin login : logins) {
      Access access =
          found.servers().stream()
              .filter(each -> each.id().equals(login.id))
              .findAny()
              .orElseThrow()
              .access();
      settled.add(
          new MySqlLogin(
              login.id,
              login.host,
              login.port,
              login.user,
              login.tls,
              null,
              access.authorities(),
              login.tables,
              login.mirrors));
    }
    return new JobDefinition(job, settled, manualRefill);
  }

  /** Whether its writes are known only once MySQL has been asked. */
  public boolean hasMirrors() {
    return logins.stream().anyMatch(login -> !login.mirrors.isEmpty());
  }

  /** The MySQL tables that a write is made from. */
  public Stream<MySqlTable> tablesOf(Write write) {
    List<Input> leaves =
        write
            .input()
            .leaves()
            .map(leaf -> leaf instanceof FromMySql from ? from.plain() : leaf)
            .toList();
    return logins.stream()
        .flatMap(
            login ->
                login.tables.stream()
                    .filter(
                        each ->
                            leaves.contains(new FromMySql(login.id, each.database, each.name))));
  }

  /** Without the MySQL tables that only these writes are made from. */
  public JobDefinition sparing(Set<String> writes) {
    List<MySqlTable> needed =
        job.writes().stream()
            .filter(write -> !writes.contains(write.name()))
            .flatMap(this::tablesOf)
            .toList();
    return new JobDefinition(
        job, logins.stream().map(login -> login.keeping(needed)).toList(), manualRefill);
  }

  /**
   * An account on a MySQL server, and the tables that the job reads with it.
   *
   * @param id names its password among the {@link Credentials}, and its source in saved state
   * @param tls a mode of MySQL's clients, which may still be "preferred"
   * @param tlsCa the path of a PEM file with the authorities to trust, or null
   * @param authorities the same as text. With neither, the system's are trusted
   * @param tables one may be there several times, with other keys
   */
  public record MySqlLogin(
      String id,
      String host,
      int port,
      String user,
      String tls,
      String tlsCa,
      String authorities,
      List<MySqlTable> tables,
      List<Mirror> mirrors) {
    /** A bundle of an earlier release has no mirrors. */
    public MySqlLogin {
      mirrors = mirrors == null ? List.of() : mirrors;
    }

    public MySqlLogin reading(List<MySqlTable> others) {
      return new MySqlLogin(id, host, port, user, tls, tlsCa, authorities, others, mirrors);
    }

    /** A key that is declared anywhere in the job holds wherever its table is read. */
    public List<List<String>> keysOf(MySqlTable table) {
      Stream<List<String>> own =
          tables.stream()
              .filter(each -> each.toString().equals(table.toString()))
              .map(MySqlTable::key);
      Stream<List<String>> mirrored =
          mirrors.stream()
              .filter(each -> each.database().equals(table.database))
              .map(each -> each.keys.get(table.name));
      return Stream.concat(own, mirrored).filter(Objects::nonNull).toList();
    }

    private MySqlLogin keeping(List<MySqlTable> needed) {
      // By identity, since two servers can have tables of one name.
      return reading(
          tables.stream().filter(each -> needed.stream().anyMatch(it -> it == each)).toList());
    }
  }

  /**
   * A table, or the shards of one.
   *
   * @param shards null for one table. Otherwise the database and the name are only for show
   * @param acceptsAllCascades any foreign key's action may change its rows unseen
   * @param acceptedCascades the names of the foreign keys whose actions may
   * @param key the columns that tell its rows apart if it has no primary key, or null
   */
  public record MySqlTable(
      String database,
      String name,
      Shards shards,
      boolean acceptsAllCascades,
      List<String> acceptedCascades,
      List<String> key) {
    /** Another table of the same database. */
    public MySqlTable named(String other) {
      return new MySqlTable(database, other, null, acceptsAllCascades, acceptedCascades, null);
    }

    /** Whether a refusal's {@code database.table} means it, or one of its shards. */
    public boolean isNamed(String table) {
      return table.equalsIgnoreCase(toString())
          || shards != null
              && table.matches(
                  "(?iu)(?:%s)\\.(?:%s)".formatted(shards.databases(), shards.tables()));
    }

    @Override
    public String toString() {
      return database + "." + name;
    }
  }

  /**
   * Stands for a write of each table of a database whose name matches, whenever it is created.
   *
   * @param include a regular expression for whole names, or null for all
   * @param exclude the same, or null for none
   * @param keys by table, as in {@link MySqlTable}
   * @param table what each is read like
   * @param write what each is written like. Its path is the folder that holds them
   */
  public record Mirror(
      String include,
      String exclude,
      String prefix,
      Map<String, List<String>> keys,
      MySqlTable table,
      Write write) {
    public String database() {
      return table.database;
    }

    public Predicate<String> matcher(boolean caseless) {
      int flags = Pattern.UNICODE_CHARACTER_CLASS | (caseless ? Pattern.CASE_INSENSITIVE : 0);
      Predicate<String> included =
          include == null ? any -> true : Pattern.compile(include, flags).asMatchPredicate();
      return exclude == null
          ? included
          : included.and(Pattern.compile(exclude, flags).asMatchPredicate().negate());
    }
  }
}
