package io.hudijoin.description;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tables hold these names, so no release may spell one otherwise. */
class StorableNamesTest {
  @ParameterizedTest
  @CsvSource({
    "unit price, unit_price",
    "Größe-2, Grou00dfe_2",
    "2fa, _2fa",
    "_hoodie_record_key, __hoodie_record_key",
    "编号, u7f16u53f7",
    "a`b?, a_b_"
  })
  void aColumnIsRespelt(String name, String spelt) {
    assertThat(StorableNames.ofColumns(List.of("id", name), Map.of()))
        .isEqualTo(Map.of(name, spelt));
  }

  @Test
  void aColumnThatNeedsNoChangeKeepsItsNameInAnyOrder() {
    Map<String, String> spelt = Map.of("a b", "a_b_806c5c", "a-b", "a_b_35c222");
    assertThat(StorableNames.ofColumns(List.of("a b", "A_B", "a-b"), Map.of())).isEqualTo(spelt);
    assertThat(StorableNames.ofColumns(List.of("a-b", "a b", "A_B"), Map.of())).isEqualTo(spelt);
    assertThat(StorableNames.ofColumns(List.of("2", "_2"), Map.of())).containsOnlyKeys("2");
  }

  @Test
  void aSpellingStaysWhileItsColumnDoes() {
    Map<String, String> given = Map.of("a b", "a_b");
    assertThat(StorableNames.ofColumns(List.of("a_b", "a b"), given))
        .isEqualTo(Map.of("a b", "a_b", "a_b", "a_b_28cb39"));
    assertThat(StorableNames.ofColumns(List.of("a_b"), given)).isEmpty();
  }

  @Test
  void aTableIsOneFolderOfAtMost60Characters() {
    String longest = "x".repeat(64);
    assertThat(
            StorableNames.ofTables("m_", List.of("../up", "订单", "Item", "item", longest), Map.of()))
        .isEqualTo(
            Map.of(
                "../up",
                "m____up",
                "订单",
                "m_订单",
                "item",
                "m_item",
                "Item",
                "m_Item_bf298a",
                longest,
                "m_" + "x".repeat(51) + "_3ad2ac"));
  }
}
