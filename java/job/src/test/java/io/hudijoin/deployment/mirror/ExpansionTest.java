package io.hudijoin.deployment.mirror;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudijoin.codec.Json;
import io.hudijoin.deployment.Deployment;
import io.hudijoin.deployment.Shop;
import io.hudijoin.description.DatabaseSchema.Reference;
import io.hudijoin.description.JobDefinition;
import io.hudijoin.description.JobDefinition.Mirror;
import io.hudijoin.description.JobDefinition.MySqlLogin;
import io.hudijoin.description.JobDefinition.MySqlTable;
import io.hudijoin.description.JobDescription;
import io.hudijoin.description.JobDescription.Write;
import io.hudijoin.description.Skipped;
import io.hudijoin.description.SourceTable;
import io.hudijoin.error.Cause;
import io.hudijoin.source.SourceCatalog;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The server is a list of names, of which those that start with "heap" have no key. */
class ExpansionTest {
  private static final Deployment NEVER = deployment(null);

  @TempDir Path folder;
  private final Map<String, Integer> definitions = new TreeMap<>();
  private final Set<String> hidden = new HashSet<>();
  private String uuid = "1-2";

  @Test
  void matchingTablesAreWrittenUnlessTheJobWritesTheirNames() {
    create("orders", "order items", "Product", "tmp_1", "my_tmp_1", "heap");
    Shop shop = new Shop(folder).write("product", Shop.select(Shop.mysql("Product"), "id"));
    JobDescription job = ask(job(shop, mirror("shop", "", "tmp_.*")), NEVER).definition().job();

    assertThat(names(job)).containsExactly("my_tmp_1", "order_items", "orders", "product");
    assertThat(job.writes().get(1).input()).isEqualTo(Shop.mysql("order items"));
    assertThat(job.writes().get(1).path()).isEqualTo(folder + "/order_items");
    assertThat(job.skipped())
        .map(Skipped::found)
        .containsExactly("shop.heap is not mirrored. No key.");
  }

  @Test
  void aTableThatTheJobReadsIsNotSkipped() {
    create("heap");
    Shop shop = new Shop(folder);
    Expansion tables =
        ask(job(shop.write("copy", shop.read("heap")), mirror("shop", "", null)), NEVER);
    assertThat(tables.skip("heap", Cause.STORAGE.refusal("", ""))).isFalse();
    assertThat(names(tables.definition().job())).containsExactly("heap", "copy");
  }

  @Test
  void twoDatabasesShareNoName() {
    create("orders");
    JobDefinition written =
        job(
            new Shop(folder),
            mirror("shop", "", null),
            mirror("other", "", null),
            mirror("other", "o_", null));
    JobDescription job = ask(written, NEVER).definition().job();
    assertThat(names(job)).containsExactly("o_orders", "orders");
    assertThat(job.skipped())
        .singleElement()
        .extracting(Skipped::fix)
        .asString()
        .contains("prefix=");
  }

  @Test
  void aDeployedTableKeepsItsNameAndANewOneIsNewsUntilItIsDeployed() {
    create("a b", "heap");
    JobDefinition written = job(new Shop(folder), mirror("shop", "", null));
    Deployment first = deploy(ask(written, NEVER));
    assertThat(news(written, first)).isEmpty();

    create("a_b", "heap2");
    definitions.put("heap", 1);
    assertThat(news(written, first)).containsExactly("shop.a_b", "shop.heap", "shop.heap2");
    Expansion next = ask(written, first);
    assertThat(next.definition().job().writes())
        .map(Write::input)
        .containsExactly(Shop.mysql("a b"), Shop.mysql("a_b"));
    assertThat(names(next.definition().job()).get(0)).isEqualTo("a_b");
    assertThat(next.skip("a_b", Cause.STORAGE.refusal("", ""))).isFalse();
    assertThat(news(written, deploy(next))).isEmpty();
  }

  @Test
  void onlyATableThatTheSameServerLacksAndNothingReadsIsDropped() {
    create("gone", "read", "revoked");
    Shop shop = new Shop(folder);
    JobDefinition written = job(shop.write("copy", shop.read("read")), mirror("shop", "", null));
    Deployment first = deploy(ask(written, NEVER));

    definitions.clear();
    hidden.add("revoked");
    Expansion next = ask(written, first);
    assertThat(next.dropped()).containsOnlyKeys("gone");
    assertThat(names(next.definition().job())).containsExactly("gone", "read", "revoked", "copy");
    uuid = "an empty replica";
    assertThat(ask(written, first).dropped()).isEmpty();
  }

  private void create(String... tables) {
    Stream.of(tables).forEach(table -> definitions.put(table, 0));
  }

  private static List<String> names(JobDescription job) {
    return job.writes().stream().map(Write::name).toList();
  }

  private Expansion ask(JobDefinition written, Deployment deployed) {
    return new Expansion(written, deployed).ask(any -> new Listing());
  }

  private Set<String> news(JobDefinition written, Deployment deployed) {
    return new Expansion(written, deployed).news(any -> new Listing());
  }

  private static Deployment deploy(Expansion tables) {
    return deployment(tables.definition().job());
  }

  private static Deployment deployment(JobDescription job) {
    Map<String, Object> fields = new HashMap<>(Map.of("tables", Map.of()));
    fields.put("description", job);
    return Json.parse(Json.print(fields), Deployment.class);
  }

  private Mirror mirror(String database, String prefix, String exclude) {
    Write model = new Shop(folder).write("any", Shop.mysql("any")).describe("job").writes().get(0);
    MySqlTable table = new MySqlTable(database, "*", null, false, List.of(), null);
    return new Mirror(
        null, exclude, prefix, Map.of(), table, Json.with(model, "path", folder.toString()));
  }

  private static JobDefinition job(Shop shop, Mirror... mirrors) {
    MySqlLogin login =
        new MySqlLogin(
            "mysql-1", "127.0.0.1", 0, "cdc", "disabled", null, null, List.of(), List.of(mirrors));
    return new JobDefinition(shop.describe("job"), List.of(login), false);
  }

  private final class Listing implements SourceCatalog {
    @Override
    public String uuid() {
      return uuid;
    }

    @Override
    public boolean caseless() {
      return false;
    }

    @Override
    public List<String> tables(String database) {
      return List.copyOf(definitions.keySet());
    }

    @Override
    public boolean lacks(MySqlTable table) {
      return !definitions.containsKey(table.name()) && !hidden.contains(table.name());
    }

    @Override
    public int definition(MySqlTable table) {
      return definitions.get(table.name());
    }

    @Override
    public SourceTable examine(MySqlTable table) {
      if (table.name().startsWith("heap")) {
        throw Cause.SOURCE_SETTING.refusal("No key.", "add one.");
      }
      return null;
    }

    @Override
    public List<Reference> foreignKeys(MySqlTable table) {
      return List.of();
    }

    @Override
    public void close() {}
  }
}
