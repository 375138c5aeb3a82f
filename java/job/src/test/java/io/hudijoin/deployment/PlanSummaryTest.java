package io.hudijoin.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.hudijoin.codec.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What Python is told of a changed job. */
class PlanSummaryTest {
  @Test
  void theTablesOfThePlanComeBeforeThoseThatAreLeftBehind(@TempDir Path folder) throws IOException {
    Shop shop =
        new Shop(folder).define("orders", "id int, item int").define("items", "id int, price int");
    shop.write("old", Shop.mysql("items")).write("orders", Shop.mysql("orders"));
    Shop.submit(shop.describe("job"));
    shop.drop("old").write("orders", Shop.mysql("items"));
    shop.write("wide", Shop.join(Shop.mysql("orders"), Shop.mysql("items"), "item", "id", "price"));

    PlanSummary summary = PlanSummary.of(shop.describe("job"), Reload.NONE);
    assertThat(summary.tables().keySet()).containsExactly("orders", "wide", "old");
    assertThat(summary.needsRebuild()).containsExactly("orders");
    assertThat(summary.tables().get("old").path()).isEqualTo(folder.resolve("old").toString());
    assertThat(summary.changes())
        .satisfiesExactly(
            first -> assertThat(first).startsWith("orders MUST BE LOADED AGAIN. The job"),
            second -> assertThat(second).startsWith("old is no longer written."),
            third -> assertThat(third).startsWith("wide is new, and is backfilled."));
    PlanSummary.Table wide = summary.tables().get("wide");
    assertThat(wide.columns()).containsOnlyKeys("id", "item", "price");
    assertThat(wide.joins())
        .singleElement()
        .extracting(PlanSummary.Join::left, PlanSummary.Join::right)
        .containsExactly(List.of("shop.orders"), List.of("shop.items"));
    assertThat(Json.parse(Json.print(summary), JsonNode.class).findValuesAsText("action"))
        .containsExactly("needs_rebuild", "backfill", "leave");
  }
}
