package io.hudijoin.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hudijoin.deployment.Shop;
import io.hudijoin.error.Refusal;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MetastoreDdlTest {
  @Test
  void namesAreFoldedAndALocationStaysOneString() {
    assertThat(statements("/it's;$here", "orders", "By-name"))
        .containsExactly(
            "CREATE DATABASE IF NOT EXISTS `shop`",
            "CREATE TABLE IF NOT EXISTS `shop`.`orders` USING hudi LOCATION"
                + " 'file:///it\\u0027s\\u003b$here/orders'",
            "CREATE TABLE IF NOT EXISTS `shop`.`by_name` USING hudi LOCATION"
                + " 'file:///it\\u0027s\\u003b$here/By-name'");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "a b | table a b has ' ' in its path",
        "a%b | has '%' in its path",
        "a\tb | has '\\u0009' in its path",
        "A-c | Tables a_c and A-c would both be `a_c`"
      })
  void aTableThatSparkCouldNotRegisterIsRefused(String name, String words) {
    assertThatThrownBy(() -> statements("/lake", "a_c", name))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining(words);
  }

  private static List<String> statements(String folder, String... tables) {
    Shop shop = new Shop(Path.of(folder));
    List.of(tables).forEach(table -> shop.write(table, Shop.mysql("orders")));
    return MetastoreDdl.statements(shop.describe("job"));
  }
}
