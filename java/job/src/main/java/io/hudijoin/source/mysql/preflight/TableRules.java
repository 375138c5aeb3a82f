package io.hudijoin.source.mysql.preflight;

import io.hudijoin.description.JobDefinition.MySqlTable;
import io.hudijoin.description.JobDescription.SourceColumn;
import io.hudijoin.description.SourceTable;
import io.hudijoin.description.SourceTable.Substitute;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Findings;
import io.hudijoin.error.Refusal;
import io.hudijoin.error.Spelling;
import io.hudijoin.source.mysql.preflight.Catalog.Entry;
import io.hudijoin.source.mysql.statement.Tokens;
import io.hudijoin.source.mysql.table.TableName;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the tables that a job names on one server, and says what it needs of them.
 *
 * @param databases gains those in which tables are found
 */
record TableRules(Catalog server, Findings findings, Set<String> databases) {
  private static final Set<String> SYSTEM_DATABASES =
      Set.of("information_schema", "mysql", "performance_schema", "sys");

  /** With these in a name, Flink CDC could not read its own saved state back. */
  private static final Pattern UNSAVED_SIGNS = Pattern.compile("[.`\"]|''");

  private static final long MOST_UNINDEXED_ROWS = 100_000;

  /** A table, or all the shards of one. */
  record Found(SourceTable table, long estimatedRows) {}

  /** Throws what keeps the table from being described, and notes the rest. */
  Found examine(MySqlTable table, List<List<String>> declaredKeys) {
    List<Entry> entries = table.shards() == null ? List.of(entry(table)) : shards(table);
    List<SourceTable> found = entries.stream().map(each -> examine(each, declaredKeys)).toList();
    return new Found(
        (table.shards() == null ? found.get(0) : asOne(table, found)).speltAfter(Map.of()),
        entries.stream().mapToLong(Entry::estimatedRows).sum());
  }

  private Entry entry(MySqlTable table) {
    TableName named = new TableName(table.database(), table.name());
    List<Entry> entries = server.entries(table.database());
    for (Entry entry : entries) {
      if (server.folded(entry.name().toString()).equals(server.folded(named.toString()))) {
        return new Entry(named, entry.engine(), entry.estimatedRows());
      }
    }
    List<String> names = entries.stream().map(entry -> entry.name().table()).toList();
    String suggestion = Spelling.suggest(table.name(), names);
    throw missing(table, "", suggestion, "check the name, or " + server.grantOf(named));
  }

  private List<Entry> shards(MySqlTable table) {
    Predicate<String> isShard = matcher(table, table.shards().tables());
    List<Entry> entries =
        server.databases().stream()
            .filter(database -> !SYSTEM_DATABASES.contains(database))
            .filter(matcher(table, table.shards().databases()))
            .flatMap(database -> server.entries(database).stream())
            .filter(entry -> entry.engine() != null && isShard.test(entry.name().table()))
            .toList();
    if (entries.isEmpty()) {
      String fix =
          "give a regular expression for whole names, as in orders_\\d+, and GRANT SELECT on their"
              + " databases.";
      throw missing(table, "like ", "", fix);
    }
    return entries;
  }

  private Predicate<String> matcher(MySqlTable table, String pattern) {
    try {
      return TableName.matching(pattern, server.caseless());
    } catch (PatternSyntaxException e) {
      throw Cause.INVALID_JOB.refusal(
          "The shards %s have a pattern that is not supported: %s."
              .formatted(table, e.getDescription()),
          "give a regular expression with groups, classes, \\d and \\w at most, as in"
              + " orders_\\d+.");
    }
  }

  private Refusal missing(MySqlTable table, String like, String suggestion, String fix) {
    String found =
        "MySQL at %s has no table %s%s that %s may read.%s"
            .formatted(server.login, like, table, server.login.user(), suggestion);
    return Cause.TABLE_MISSING.refusal(found, fix).about(table.toString());
  }

  private SourceTable examine(Entry entry, List<List<String>> declared) {
    TableName name = entry.name();
    if (entry.engine() == null) {
      String found = name + " is a view, and the binlog holds changes of tables only.";
      throw unfit(name, found, "read the tables behind it, and join them in the job.");
    }
    databases.add(name.database());
    nameAndEngine(name, entry.engine());
    SourceTable found = server.table(name);
    if (!found.key().isEmpty()) {
      if (!declared.stream().allMatch(key -> KeyRules.isSame(key, found.key()))) {
        findings.warn(
            "%s has the primary key %s, which is used in place of the key that the job declares."
                .formatted(name, found.key()),
            "leave that key out.");
      }
      return found;
    }
    SourceTable keyed = KeyRules.keyed(found, server.notNullColumns(name), declared);
    if (entry.estimatedRows() > MOST_UNINDEXED_ROWS
        && !server.hasIndexFrom(name, keyed.key().get(0))) {
      findings.warn(
          name
              + " has no index on its declared key, so each chunk of its snapshot reads all of it.",
          "run ALTER TABLE %s ADD INDEX (%s).".formatted(name.quoted(), quoted(keyed.key())));
    }
    return keyed;
  }

  private static String quoted(List<String> columns) {
    return columns.stream().map(Tokens::quote).collect(Collectors.joining(", "));
  }

  private void nameAndEngine(TableName name, String engine) {
    if (SYSTEM_DATABASES.contains(name.database().toLowerCase(Locale.ROOT))) {
      String found = name + " is one of MySQL's own tables, which Flink CDC does not read.";
      findings.note(unfit(name, found, "read a table of another database."));
    }
    if (Stream.of(name.database(), name.table()).anyMatch(UNSAVED_SIGNS.asPredicate())) {
      String found =
          "The name " + name.quoted() + " holds a dot or a quote, which Flink CDC cannot save.";
      findings.note(unfit(name, found, "rename it."));
    }
    if (!engine.equals("InnoDB")) {
      String found =
          name + " has the engine " + engine + ", whose rows can differ from the binlog's.";
      findings.note(unfit(name, found, "run ALTER TABLE " + name.quoted() + " ENGINE = InnoDB."));
    }
  }

  /** Shards may reuse a key, so the name of a row's shard is part of its key. */
  static SourceTable asOne(MySqlTable table, List<SourceTable> shards) {
    SourceTable first = shards.get(0);
    shards.forEach(other -> requireAlike(table, first, other));
    String shard = table.shards().column();
    if (first.columns().stream().anyMatch(column -> column.name().equalsIgnoreCase(shard))) {
      String found = "The shards %s have a column %s, and the job adds one of that name.";
      throw unfit(
          table,
          found.formatted(table, shard),
          "give the job's another name with shards(column=).");
    }
    return new SourceTable(
        table.database(),
        table.name(),
        prepend(new SourceColumn(shard, "varchar", false, 0, 0, "utf8mb4_bin"), first.columns()),
        prepend(shard, first.key()),
        first.uniques().stream()
            .filter(unique -> shards.stream().allMatch(each -> each.uniques().contains(unique)))
            .map(unique -> prepend(shard, unique))
            .toList(),
        table.shards(),
        substitute(shard, shards),
        null);
  }

  /** A key is only as sure as in the shard where it is least so. */
  private static Substitute substitute(String shard, List<SourceTable> shards) {
    List<Substitute> all =
        shards.stream().map(SourceTable::substitute).filter(Objects::nonNull).toList();
    if (all.isEmpty()) {
      return null;
    }
    return new Substitute(
        all.stream().anyMatch(Substitute::declared),
        all.get(0).indexes().stream()
            .filter(
                index ->
                    all.size() == shards.size()
                        && all.stream().allMatch(each -> each.indexes().contains(index)))
            .map(index -> prepend(shard, index))
            .toList());
  }

  private static void requireAlike(MySqlTable table, SourceTable first, SourceTable other) {
    String differing =
        Stream.concat(first.columns().stream(), other.columns().stream())
            .filter(column -> first.columns().contains(column) != other.columns().contains(column))
            .map(SourceColumn::name)
            .distinct()
            .sorted()
            .collect(Collectors.joining(", "));
    if (!differing.isEmpty() || !other.key().equals(first.key())) {
      String found =
          "The shards %s.%s and %s.%s differ in "
              .formatted(first.database(), first.name(), other.database(), other.name());
      String what = differing.isEmpty() ? "their primary keys" : differing;
      throw unfit(table, found + what + ".", "alter them to agree, or narrow the pattern.");
    }
  }

  private static <T> List<T> prepend(T first, List<T> rest) {
    return Stream.concat(Stream.of(first), rest.stream()).toList();
  }

  private static Refusal unfit(Object table, String found, String fix) {
    return Cause.SOURCE_SETTING.refusal(found, fix).about(table.toString());
  }
}
