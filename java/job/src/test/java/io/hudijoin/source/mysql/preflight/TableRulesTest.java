package io.hudijoin.source.mysql.preflight;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hudijoin.description.JobDefinition.MySqlTable;
import io.hudijoin.description.JobDescription.Shards;
import io.hudijoin.description.JobDescription.SourceColumn;
import io.hudijoin.description.SourceTable;
import io.hudijoin.error.Refusal;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableRulesTest {
  private static final MySqlTable ORDERS =
      new MySqlTable("shop", "/t./", new Shards("shop", "t.", "_shard"), false, List.of(), null);

  @Test
  void shardsAreKeyedByTheirNamesAndKeepTheIndexesThatAllHave() {
    SourceTable one =
        TableRules.asOne(
            ORDERS,
            List.of(
                shard("t1", "id int, a int, b int", "id", "a", "b"),
                shard("t2", "b int, a int, id int", "id", "b")));
    assertThat(one.columns()).map(SourceColumn::name).containsExactly("_shard", "id", "a", "b");
    assertThat(one.key()).containsExactly("_shard", "id");
    assertThat(one.uniques()).containsExactly(List.of("_shard", "b"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "id int, b int | id int, a int | id | shop.t1 and shop.t2 differ in a, b.",
        "id int, a int | id int, a bigint | id | differ in a.",
        "id int, a int | id int, a int | a | differ in their primary keys.",
        "id int, _Shard int | id int, _Shard int | id | shop./t./ have a column _shard"
      })
  void shardsThatCannotBeOneTableAreRefused(String first, String second, String key, String words) {
    List<SourceTable> shards = List.of(shard("t1", first, "id"), shard("t2", second, key));
    assertThatThrownBy(() -> TableRules.asOne(ORDERS, shards))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining(words);
  }

  private static SourceTable shard(String name, String columns, String key, String... uniques) {
    return new SourceTable(
        "shop",
        name,
        Stream.of(columns.split(", "))
            .map(column -> column.split(" "))
            .map(words -> new SourceColumn(words[0], words[1], false, 0, 0, null))
            .toList(),
        List.of(key),
        Stream.of(uniques).map(List::of).toList(),
        null,
        null,
        null);
  }
}
