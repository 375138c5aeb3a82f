package io.hudijoin.plan;

import static io.hudijoin.deployment.Shop.mysql;
import static io.hudijoin.deployment.Shop.select;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.hudijoin.codec.Json;
import io.hudijoin.deployment.Shop;
import io.hudijoin.description.Drop;
import io.hudijoin.description.Group;
import io.hudijoin.description.JobDescription;
import io.hudijoin.description.JobDescription.Input;
import io.hudijoin.description.JobDescription.Join;
import io.hudijoin.description.JobDescription.Select;
import io.hudijoin.description.JobDescription.Where;
import io.hudijoin.description.Latest;
import io.hudijoin.description.Union;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A job that could not be kept exact is refused, with the reason. */
class PlannerTest {
  private static final Input ORDERS = mysql("orders");
  private static final Input CUSTOMER = mysql("customer");

  @TempDir private Path folder;
  private Shop shop;

  @BeforeEach
  void define() {
    shop =
        new Shop(folder)
            .define("orders", "id int, cid int, code varchar, note text")
            .define("customer", "id int, name text, NOTE text")
            .define("dashed", "id int, unit-price int");
  }

  static Stream<Arguments> joins() {
    Join lookUp = Shop.join(ORDERS, CUSTOMER, "cid", "id", "name");
    Join retiring = Json.with(lookUp, "ttlMillis", 1);
    Join reporting = Json.with(retiring, "onStale", "report");
    return Stream.of(
        arguments(Shop.join(ORDERS, CUSTOMER, "cid", "id"), "two columns named NOTE"),
        arguments(Shop.join(ORDERS, CUSTOMER, "cid", "id", "phone"), "phone, which its right side"),
        arguments(Shop.join(ORDERS, CUSTOMER, "code", "id", "name"), "cannot be done exactly"),
        arguments(retiring, "no mirror .*\n.*on_stale=\"report\""),
        arguments(
            Json.with(Shop.join(CUSTOMER, ORDERS, "id", "cid", "code"), "ttlMillis", 1),
            "not unique on .*\n.*the many side on the left"),
        arguments(Json.with(retiring, "how", "full"), "is a full join"),
        arguments(
            Json.with(
                Shop.join(ORDERS, CUSTOMER, "code", "name", "name"),
                "collate",
                "utf8mb4_tr_0900_ai_ci"),
            "tr_0900_ai_ci.*\n.*\"binary\""),
        arguments(
            Json.with(Shop.join(reporting, ORDERS, "cid", "id", "id"), "ttlMillis", 2),
            "TTL that differs"));
  }

  static Stream<Arguments> columns() {
    return Stream.of(
        arguments(select(ORDERS, "id", "phone"), "column phone, which its input"),
        arguments(select(ORDERS, "twice=2 * phone"), "Unknown identifier 'phone'"),
        arguments(select(ORDERS, "id=cid + 1"), "The key is always kept"),
        arguments(select(ORDERS, "top=MAX(cid)"), "MAX.*\n.*use group_by"),
        arguments(select(ORDERS, "n=row_number() over (order by cid)"), "needs more than one row"),
        arguments(new Where(ORDERS, "cid IN (SELECT 1)"), "needs more than one row"),
        arguments(select(ORDERS, "at=source_watermark()"), "uses SOURCE_WATERMARK"),
        arguments(select(ORDERS, "seen=now()"), "uses NOW"),
        arguments(select(ORDERS, "both=MAP[id, cid]"), "a table cannot hold"),
        arguments(new Where(ORDERS, "cid + 1"), "is INT, not BOOLEAN"),
        arguments(new Where(ORDERS, "code = \"a\""), "in single quotes"),
        arguments(new Where(ORDERS, "id = 1; DROP TABLE orders"), "does not accept"),
        arguments(mysql("dashed"), "column named 'unit-price'"));
  }

  static Stream<Arguments> groups() {
    Input numbers = select(ORDERS, "id", "v=cid");
    return Stream.of(
        arguments(group("phone", "count(*)", null), "group_by.* column phone, which its input"),
        arguments(group("cid", "sum(price)", null), "column price, which its input"),
        arguments(group("cid", "sum(code)", null), "argument is STRING.*\n.*to a number"),
        arguments(group("cid", "listagg(id)", null), "argument is INT.*\n.*to STRING"),
        arguments(
            group("cid", "id + count(*)", null), "id \\+ count\\(\\*\\)\", in which id is neither"),
        arguments(
            group("cid", "sum(id) + +", null), "does not accept the expression \"sum\\(id\\)"),
        arguments(group("cid", "count(*) FILTER (WHERE id)", null), "is INT, not BOOLEAN"),
        arguments(group("code", "count(*)", "gbk_chinese_ci"), "cannot match.*\n.*\"binary\""),
        arguments(group("cid", "max(code)", "latin1_general_ci"), "whose order"),
        arguments(
            new Latest(ORDERS, List.of("cid"), List.of("at"), List.of(true), null),
            "latest.* column at"),
        arguments(new Drop(ORDERS, List.of("id")), "id, which is part of the key"),
        arguments(new Drop(ORDERS, List.of("phone")), "column phone, which its input"),
        arguments(union(ORDERS, CUSTOMER), "only one has NOTE, cid, code, name, note"),
        arguments(
            union(numbers, select(ORDERS, "id", "v=code")), "v INT in one branch and v STRING"),
        arguments(union(numbers, select(ORDERS, "v=id", "id=cid")), "keys are \\[id] and \\[v]"));
  }

  private static Input group(String by, String aggregate, String collate) {
    return new Group(ORDERS, List.of(by), List.of(new Select.Item("x", aggregate)), collate);
  }

  private static Input union(Input one, Input other) {
    return new Union("_shard", new TreeMap<>(Map.of("a", one, "b", other)));
  }

  @ParameterizedTest
  @MethodSource({"joins", "columns", "groups"})
  void streams(Input stream, String words) {
    Refusal refusal = refusal(shop.write("out", stream).describe("job"));
    assertThat(refusal.getMessage()).containsPattern(words);
    assertThat(refusal.cause()).isIn(Cause.INVALID_JOB, Cause.COLUMN_MISSING);
    assertThat(refusal.tables()).containsExactly("out");
  }

  @Test
  void aKeyOtherThanTheStreamsOwn() {
    shop.write("out", ORDERS).with("out", "key", List.of("cid"));
    assertThat(refusal(shop.describe("job"))).hasMessageContaining("asks for the key [cid]");
  }

  @Test
  void aTableThatNothingWritesOrThatFeedsItself() {
    Refusal missing = refusal(shop.write("a", shop.read("b")).describe("job"));
    assertThat(missing).hasMessageContaining("does not write it, and there is no Hudi table");
    assertThat(missing.cause()).isEqualTo(Cause.TABLE_MISSING);
    assertThat(refusal(shop.write("b", shop.read("a")).describe("job")))
        .hasMessageContaining("made from itself");
  }

  private static Refusal refusal(JobDescription job) {
    return assertThrows(Refusal.class, () -> Planner.plan(job));
  }
}
