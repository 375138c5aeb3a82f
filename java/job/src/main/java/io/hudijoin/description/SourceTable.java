package io.hudijoin.description;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.hudijoin.description.JobDescription.Shards;
import io.hudijoin.description.JobDescription.SourceColumn;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A MySQL table.
 *
 * @param uniques the columns of each unique index but the primary key
 * @param shards null for one table. Otherwise the database and the name are only for show
 * @param substitute null if the key is its primary key
 * @param spellings what its mirror calls each column whose name Hudi's readers cannot take
 */
public record SourceTable(
    String database,
    String name,
    List<SourceColumn> columns,
    List<String> key,
    List<List<String>> uniques,
    Shards shards,
    @JsonInclude(JsonInclude.Include.NON_NULL) Substitute substitute,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, String> spellings) {
  public SourceTable {
    spellings = spellings == null ? Map.of() : spellings;
  }

  public List<String> names() {
    return columns.stream().map(SourceColumn::name).toList();
  }

  /** Whether only the job's author vouches for its key. */
  public boolean hasDeclaredKey() {
    return substitute != null && substitute.declared;
  }

  public SourceTable keyedBy(List<String> other, Substitute kind) {
    return new SourceTable(database, name, columns, other, uniques, shards, kind, spellings);
  }

  /** With all its spellings, among which those that it has had stay. */
  public SourceTable speltAfter(Map<String, String> given) {
    Map<String, String> all = StorableNames.ofColumns(names(), given);
    return new SourceTable(database, name, columns, key, uniques, shards, substitute, all);
  }

  public SourceTable keeping(Set<String> names) {
    List<SourceColumn> kept = columns.stream().filter(each -> names.contains(each.name())).toList();
    return new SourceTable(database, name, kept, key, uniques, shards, substitute, spellings);
  }

  /**
   * What stands in for a primary key.
   *
   * @param declared whether no index ensures it
   * @param indexes the unique indexes on NOT NULL columns, any of which would do
   */
  public record Substitute(boolean declared, List<List<String>> indexes) {}
}
