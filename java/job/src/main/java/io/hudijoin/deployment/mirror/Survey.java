package io.hudijoin.deployment.mirror;

import io.hudijoin.description.DatabaseSchema;
import io.hudijoin.description.DatabaseSchema.Reference;
import io.hudijoin.description.DatabaseSchema.Table;
import io.hudijoin.description.JobDefinition.MySqlTable;
import io.hudijoin.description.SourceTable;
import io.hudijoin.description.StorableNames;
import io.hudijoin.error.Failures;
import io.hudijoin.error.Refusal;
import io.hudijoin.source.SourceCatalog;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Describes a database for those who have no job yet. */
public final class Survey {
  private final SourceCatalog catalog;
  private final Map<String, SourceTable> fit = new HashMap<>();

  private Survey(SourceCatalog catalog) {
    this.catalog = catalog;
  }

  public static DatabaseSchema of(SourceCatalog catalog, String database) {
    Survey survey = new Survey(catalog);
    MySqlTable any = new MySqlTable(database, "", null, false, List.of(), null);
    Map<String, String> names = StorableNames.ofTables("", catalog.tables(database), Map.of());
    Map<String, String> skipped = new HashMap<>();
    for (String name : names.keySet()) {
      try {
        survey.fit.put(name, catalog.examine(any.named(name)));
      } catch (Refusal unfit) {
        skipped.put(name, Failures.lasting(unfit).orElseThrow(() -> unfit).found());
      }
    }
    List<Table> tables = new ArrayList<>();
    names.forEach(
        (name, mirror) ->
            tables.add(
                skipped.containsKey(name)
                    ? new Table(
                        name, null, skipped.get(name), List.of(), List.of(), List.of(), List.of())
                    : survey.table(any.named(name), mirror)));
    return new DatabaseSchema(tables);
  }

  private Table table(MySqlTable named, String mirror) {
    SourceTable table = fit.get(named.name());
    return new Table(
        table.name(),
        mirror,
        null,
        spelt(table, table.names()),
        spelt(table, table.key()),
        table.uniques().stream().map(unique -> spelt(table, unique)).toList(),
        catalog.foreignKeys(named).stream()
            .filter(key -> fit.containsKey(key.parent()))
            .map(
                key ->
                    new Reference(
                        key.name(),
                        spelt(table, key.columns()),
                        key.parent(),
                        spelt(fit.get(key.parent()), key.parentColumns())))
            .toList());
  }

  /** A foreign key may have its columns in another letter case. */
  private static List<String> spelt(SourceTable table, List<String> columns) {
    return columns.stream()
        .map(name -> table.names().stream().filter(name::equalsIgnoreCase).findAny().orElse(name))
        .map(name -> table.spellings().getOrDefault(name, name))
        .toList();
  }
}
