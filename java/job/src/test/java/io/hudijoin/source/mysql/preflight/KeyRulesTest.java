package io.hudijoin.source.mysql.preflight;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hudijoin.description.JobDescription.SourceColumn;
import io.hudijoin.description.SourceTable;
import io.hudijoin.description.SourceTable.Substitute;
import io.hudijoin.error.Refusal;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyRulesTest {
  private static final List<String> NOT_NULL = List.of("a", "b", "c", "doc");

  @Test
  void theShortestIndexWithoutNullsIsTakenAndThenTheFirstByItsColumns() {
    SourceTable table = KeyRules.keyed(table("a,b", "maybe", "c", "b"), NOT_NULL, List.of());
    assertThat(table.key()).containsExactly("b");
    assertThat(table.hasDeclaredKey()).isFalse();
    assertThat(table.substitute().indexes())
        .containsExactly(List.of("b"), List.of("c"), List.of("a", "b"));
  }

  @Test
  void aDeclaredKeyIsTrustedOnlyWhereAnIndexEnsuresIt() {
    SourceTable table = table("a,b", "maybe", "c");
    SourceTable indexed = KeyRules.keyed(table, NOT_NULL, List.of(List.of("B", "a")));
    assertThat(indexed.key()).containsExactly("a", "b");
    assertThat(indexed.substitute()).isEqualTo(new Substitute(false, List.of(indexed.key())));
    for (String column : List.of("a", "maybe")) {
      assertThat(KeyRules.keyed(table, NOT_NULL, List.of(List.of(column))).hasDeclaredKey())
          .isTrue();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "'' | ADD PRIMARY KEY (`maybe`)",
        "d | the column d, which the table lacks",
        "doc | whose type json has no order",
        "a b | two keys for shop.t: [a] and [b]"
      })
  void aTableWithoutAKeyIsRefused(String declared, String words) {
    List<List<String>> keys =
        Stream.of(declared.split(" ")).filter(name -> !name.isEmpty()).map(List::of).toList();
    assertThatThrownBy(() -> KeyRules.keyed(table("maybe"), NOT_NULL, keys))
        .isInstanceOfSatisfying(
            Refusal.class, it -> assertThat(it.tables()).containsExactly("shop.t"))
        .hasMessageContaining(words);
  }

  private static SourceTable table(String... uniques) {
    List<SourceColumn> columns =
        Stream.of("a", "b", "c", "maybe", "doc")
            .map(
                name ->
                    new SourceColumn(name, name.equals("doc") ? "json" : "int", false, 0, 0, null))
            .toList();
    List<List<String>> indexes = Stream.of(uniques).map(each -> List.of(each.split(","))).toList();
    return new SourceTable("shop", "t", columns, List.of(), indexes, null, null, null);
  }
}
