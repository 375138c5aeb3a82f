package io.hudijoin.plan;

import static io.hudijoin.deployment.Shop.join;
import static io.hudijoin.deployment.Shop.mysql;
import static io.hudijoin.deployment.Shop.select;
import static org.assertj.core.api.Assertions.assertThat;

import io.hudijoin.codec.Json;
import io.hudijoin.deployment.Shop;
import io.hudijoin.description.JobDescription.Input;
import io.hudijoin.description.JobDescription.Join;
import io.hudijoin.description.JobDescription.RejectedRecords;
import io.hudijoin.description.JobDescription.Where;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Released jobs have stored these texts. One that changes makes them ask for a rebuild. */
class ShapesTest {
  private static final String RELEASED =
      """
      mysql: shop.orders of mysql-1 (server 1-2)
      customer: shop.customer of mysql-1 (server 1-2)
      hudi: read:customer
      kafka: topic:people as [id INT, price DECIMAL(9,2)] key [id]
      kafka_ordered: topic:people#1 as [id STRING COLLATE utf8mb4_0900_bin, v INT] key [id] by v \
      if v > 1
      bad: rejects:bad
      calc: shop.orders of mysql-1 (server 1-2) [v1 = cid + 1 of [t1.cid INT], where code <> 'a' \
      of [t1.code STRING COLLATE utf8mb4_bin]] [t1.id, t1.code, v1] as [id INT, code STRING \
      COLLATE utf8mb4_bin, next INT] key [id]
      star: join:star/2(shop.orders of mysql-1 (server 1-2) as [t1.id INT, t1.cid INT] key \
      [t1.id]) inner join (shop.customer of mysql-1 (server 1-2) as [t2.id INT, t2.name STRING \
      COLLATE utf8mb4_bin] key [t2.id]) on [t1.cid] = [t2.id] left join (shop.orders of mysql-1 \
      (server 1-2) as [t3.id INT, t3.code STRING COLLATE utf8mb4_bin] key [t3.id]) on [t1.cid] = \
      [t3.id] as [t1.id, t1.cid, t2.name, t3.code] [t1.id, t1.cid, t2.name, t3.code] as [id INT, \
      cid INT, name STRING COLLATE utf8mb4_bin, code STRING COLLATE utf8mb4_bin] key [id]
      star_ttl: join:star_ttl(shop.orders of mysql-1 (server 1-2) as [t1.id INT, t1.cid INT] key \
      [t1.id]) with ttl left join (shop.customer of mysql-1 (server 1-2) as [t2.id INT, t2.name \
      STRING COLLATE utf8mb4_bin] key [t2.id]) with ttl on [t1.cid] = [t2.id] repaired as [t1.id, \
      t1.cid, t2.name] [t1.id, t1.cid, t2.name] as [id INT, cid INT, name STRING COLLATE \
      utf8mb4_bin] key [id]
      star_floats: join:star_floats(shop.sensor of mysql-1 (server 1-2) as [t1.id DOUBLE, t1.cid \
      INT] key [t1.id]) left join (shop.customer of mysql-1 (server 1-2) as [t2.id INT, t2.name \
      STRING COLLATE utf8mb4_bin] key [t2.id]) on [t1.cid] = [t2.id] as [t1.id, t1.cid, t2.name] \
      with exact float keys [t1.id, t1.cid, t2.name] as [id DOUBLE, cid INT, name STRING COLLATE \
      utf8mb4_bin] key [id]
      star_numbers: join:star_numbers(shop.orders of mysql-1 (server 1-2) as [t1.id INT, t1.flags \
      BYTES] key [t1.id]) left join (shop.customer of mysql-1 (server 1-2) as [t2.id INT, t2.name \
      STRING COLLATE utf8mb4_bin] key [t2.id]) on [t1.flags AS NUMBER] = [t2.id] as [t1.id, \
      t1.flags, t2.name] [t1.id, t1.flags, t2.name] as [id INT, flags BYTES, name STRING COLLATE \
      utf8mb4_bin] key [id]
      pair: join:pair pairs [outer (shop.orders of mysql-1 (server 1-2) as [t1.id INT, t1.code \
      STRING COLLATE utf8mb4_bin] key [t1.id]) on [t1.code COLLATE utf8mb4_bin], (shop.customer of\
       mysql-1 (server 1-2) as [t2.id INT, t2.name STRING COLLATE utf8mb4_bin] key [t2.id]) on \
      [t2.name COLLATE utf8mb4_bin]] as [v1, t1.id, t1.code, t2.name] [v1, t1.id, t1.code, \
      t2.name] as [_key STRING COLLATE binary, id INT, code STRING COLLATE utf8mb4_bin, name \
      STRING COLLATE utf8mb4_bin] key [_key]
      pair_merged: join:pair_merged pairs [outer (shop.customer of mysql-1 (server 1-2) as [t1.id \
      INT, t1.name STRING COLLATE utf8mb4_bin] key [t1.id]) on [t1.id], outer (shop.orders of \
      mysql-1 (server 1-2) as [t2.id INT, t2.cid INT] key [t2.id]) on [t2.id]] as [v1, t1.name, \
      t2.cid, t1.id, t2.id] [v2 = COALESCE of [t1.id INT, t2.id INT]] [v1, v2, t1.name, t2.cid] as\
       [_key STRING COLLATE binary, id INT, name STRING COLLATE utf8mb4_bin, cid INT] key [_key]
      """;

  @Test
  void everyKindOfNodeHasItsReleasedShape(@TempDir Path folder) {
    Shop shop =
        new Shop(folder)
            .define("orders", "id int, cid int, code varchar, flags bit")
            .define("customer", "id int, name varchar")
            .define("sensor", "id double, cid int");
    Input orders = mysql("orders");
    Input customer = mysql("customer");
    Join lookUp = join(select(orders, "cid"), customer, "cid", "id");
    Join pair = join(select(orders, "code"), customer, "code", "name", "name");
    shop.write("mysql", orders)
        .write("customer", customer)
        .write("hudi", shop.read("customer"))
        .write("kafka", Shop.topic("id INT, price DECIMAL(9, 2)", null, null))
        .write("kafka_ordered", Shop.topic("id STRING, v INT", "v", "v > 1"))
        .write("bad", new RejectedRecords("bad"))
        .write("calc", new Where(select(orders, "code", "next=cid + 1"), "code <> 'a'"))
        .write(
            "star", join(Json.with(lookUp, "how", "inner"), mysql("orders"), "cid", "id", "code"))
        .write("star_ttl", Json.with(Json.with(lookUp, "ttlMillis", 1), "rightTtlMillis", 1))
        .write("star_floats", join(mysql("sensor"), customer, "cid", "id"))
        .write("star_numbers", join(select(orders, "flags"), customer, "flags", "id"))
        .write("pair", pair)
        .write(
            "pair_merged",
            Json.with(join(customer, select(orders, "cid"), "id", "id"), "how", "full"));

    List<String> shapes =
        Planner.plan(shop.describe("job")).tables().stream()
            .map(table -> table.name() + ": " + table.input().shape())
            .toList();
    assertThat(shapes).containsExactlyElementsOf(RELEASED.lines().toList());
  }
}
