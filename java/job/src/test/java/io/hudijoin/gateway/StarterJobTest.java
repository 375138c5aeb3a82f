package io.hudijoin.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hudijoin.description.DatabaseSchema;
import io.hudijoin.description.DatabaseSchema.Reference;
import io.hudijoin.description.DatabaseSchema.Table;
import io.hudijoin.description.JobDefinition.MySqlLogin;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What init writes for awkward schemas. tests/runtime/test_init.py runs such a file. */
class StarterJobTest {
  @Test
  void namesThatAreTakenGetANumber() {
    String text =
        written(
            "orders",
            table("orders", "id user_id User_name line_count", key("user_id", "user", "id")),
            table("user", "id name"),
            table("line", "id order_id", key("order_id", "orders", "id")),
            table("Orders_wide", "id"));
    assertThat(text)
        .contains("prefix=\"user2_\"", "agg(line_count2=\"count(*)\")")
        .endsWith("job.write(wide, \"orders_wide2\")\n");
  }

  @Test
  void whatWouldMultiplyRowsOrHasNoMirrorIsLeftOutByName() {
    Reference toOrders = key("order_id", "orders", "id");
    Table log = table("log", "order_id", toOrders);
    String text =
        written(
            "orders",
            table(
                "orders", "id city shop", key("city", "zip", "city"), key("shop", "hidden", "id")),
            table("zip", "id city"),
            new Table(
                "log", null, "No key.", log.columns(), List.of(), List.of(), List.of(toOrders)));
    assertThat(text)
        .contains("\"zip\", which is not unique in \"city\"", "\"hidden\", which has no mirror")
        .contains("\"log\", which has no mirror")
        .doesNotContain(".join(");
  }

  @Test
  void aKeyThatIsThereTwiceIsJoinedOnceAndNoMoreAreJoinedThanATableTakes() {
    Reference key = key("up", "hub", "id");
    List<Table> tables = new ArrayList<>(List.of(table("hub", "id")));
    for (int i = 0; i < 61; i++) {
      tables.add(table("t" + i, "id up", key, key));
    }
    String text = written("hub", tables.toArray(Table[]::new));
    assertThat(text.lines().filter(line -> line.contains(".join("))).hasSize(60);
    assertThat(text).contains("t59_count", "\"t60\", which would be one join too many");
  }

  @Test
  void aNameStaysTextAndOnItsLine() {
    assertThat(PythonText.string("a\"\\\n名" + Character.toString(0x1F600)))
        .isEqualTo("\"a\\\"\\\\\\" + "u000a名\\U0001f600\"");
  }

  @Test
  void theLoginIsSpeltAsAUrlAndTheJobIsNamedAsAFolder() {
    assertThat(written(null, table("orders", "id")))
        .contains("hj.MySQL(\"mysql://a%20b%40c@[::1]:3306/my%2Fshop\", tls=\"required\")")
        .contains("hj.Job(\"my_shop\", ")
        .endsWith("job.mirror(db)\n");
  }

  @Test
  void aMisspeltTableAndAnEmptyDatabaseAreRefused() {
    assertThatThrownBy(() -> written("ordres", table("orders", "id")))
        .hasMessageContaining("Did you mean orders?");
    assertThatThrownBy(() -> written(null)).hasMessageContaining("has no table");
  }

  private static String written(String chosen, Table... tables) {
    DatabaseSchema schema = new DatabaseSchema(List.of(tables));
    MySqlLogin login =
        new MySqlLogin("id", "::1", 3306, "a b@c", "required", null, null, List.of(), List.of());
    return new StarterJob(login, "my/shop", "", chosen, schema).write().text();
  }

  private static Table table(String name, String columns, Reference... keys) {
    List<String> names = List.of(columns.split(" "));
    return new Table(name, name, null, names, names.subList(0, 1), List.of(), List.of(keys));
  }

  private static Reference key(String column, String parent, String parentColumn) {
    return new Reference("key", List.of(column), parent, List.of(parentColumn));
  }
}
