package io.hudijoin.deployment;

import static io.hudijoin.deployment.Shop.join;
import static io.hudijoin.deployment.Shop.mysql;
import static io.hudijoin.deployment.Shop.select;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hudijoin.codec.Json;
import io.hudijoin.deployment.TableAction.Action;
import io.hudijoin.description.JobDescription.Input;
import io.hudijoin.description.JobDescription.Join;
import io.hudijoin.expression.FlinkSql;
import io.hudijoin.hudi.Commit;
import io.hudijoin.hudi.Replacement;
import io.hudijoin.hudi.read.TableReader;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Plan;
import io.hudijoin.plan.Reliance;
import io.hudijoin.storage.Location;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a submit does after DDL, with real records and tables and no job. */
class JobDiffTest {
  private static final String ORDERS = "id int, cid int, code varchar, at datetime, spare int";
  private static final String CUSTOMER = "id int, name varchar, tag varchar, mail varchar unique";

  @TempDir private Path folder;
  private Shop shop;

  @BeforeEach
  void define() {
    shop = new Shop(folder).define("orders", ORDERS).define("customer", CUSTOMER);
  }

  /** Each change is made to a record of this release, and to one that has no choices. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          orders   | spare int, id int, at datetime, code varchar, cid int            |
          customer | mail varchar unique, tag text, name text, id int                 |
          customer | id int, name varchar unique, tag varchar, mail varchar unique    |
          customer | id int, at datetime, name varchar, tag varchar, mail varchar unique  | customer
          customer | id int, AT date, name varchar, tag varchar, mail varchar unique      | customer
          customer | id int, NAME varchar, Tag varchar, Mail varchar unique           |
          orders   | Spare int, id int, CID int, Code varchar, at datetime            |
          orders   | name varchar, id int, cid int, code varchar, at datetime, spare int  | orders by_mail
          orders   | id int, cid int, code varchar, at datetime, spare int, a-b int       | orders mirrored
          orders   | id int, cid int, code varchar, at datetime, spare int, twice int     | orders wide mirrored pair by_mail
          """)
  @Tag("slow")
  void harmlessChangesResumeOrRefill(String table, String columns, String refilled)
      throws IOException {
    for (boolean released : List.of(false, true)) {
      shop = new Shop(folder.resolve("lake-" + released));
      everyKind().define("orders", ORDERS).define("customer", CUSTOMER);
      Plan before = submit().plan;
      if (released) {
        forgetChoices();
      }
      shop.define(table, columns);
      JobDiff diff = submit();
      assertThat(tables(diff, Action.REFILL))
          .containsExactlyInAnyOrder(refilled == null ? new String[0] : refilled.split(" "));
      assertThat(keys(diff.plan)).isEqualTo(keys(before));
      assertSettled(diff);
    }
  }

  @Test
  @Tag("slow")
  void anySeriesOfHarmlessChangesKeepsEveryKeyAndColumn() throws IOException {
    Random random = new Random(18);
    Map<String, List<String>> tables = new TreeMap<>();
    tables.put("orders", new ArrayList<>(List.of(ORDERS.split(", "))));
    tables.put("customer", new ArrayList<>(List.of(CUSTOMER.split(", "))));
    everyKind();
    Plan last = submit().plan;
    for (int step = 0; step < 12; step++) {
      String table = random.nextBoolean() ? "orders" : "customer";
      List<String> columns = tables.get(table);
      String added = List.of("a", "b", "at", "name", "twice", "_key").get(random.nextInt(6));
      if (columns.stream().noneMatch(column -> column.startsWith(added + " "))) {
        columns.add(added + " int");
      }
      Collections.shuffle(columns, random);
      if (!columns.get(0).matches("(mail|tag) .*")) {
        columns.set(0, (columns.get(0) + " unique").replace(" unique unique", ""));
      }
      shop.define(table, String.join(", ", columns));
      JobDiff diff = submit();
      assertThat(keys(diff.plan)).isEqualTo(keys(last));
      for (Plan.Table was : last.tables()) {
        assertThat(table(diff.plan, was.name()).input().schema().columns())
            .containsSubsequence(was.input().schema().columns());
      }
      assertSettled(diff);
      last = diff.plan;
    }
  }

  @Test
  void aKeyThatChangesItsCaseKeepsItsNameUntilARebuild() throws IOException {
    shop.write("customer", mysql("customer"));
    submit();
    shop.define("customer", CUSTOMER.replace("id int", "ID int"));
    assertThat(tables(submit(), Action.RESUME)).containsExactly("customer");
    assertThat(keys(submit("customer").plan)).containsEntry("customer", List.of("ID"));
  }

  @Test
  void aClashIsLeftOutWithANoticeAndTheOtherNewColumnsArrive() throws IOException {
    shop.write("wide", join(mysql("orders"), mysql("customer"), "cid", "id"));
    submit();
    shop.define("orders", ORDERS + ", both int")
        .define("customer", CUSTOMER + ", at date, both date, own int");
    JobDiff diff = submit();
    assertThat(diff.verdicts.get("wide").reason()).isEqualTo("It gains both, own.");
    assertThat(diff.plan.notices())
        .hasSize(2)
        .anyMatch(text -> text.contains("leaves out the new column at of shop.customer"));
    assertThatThrownBy(() -> submit("wide")).hasMessageContaining("two columns named at");
  }

  @ParameterizedTest
  @CsvSource({"'id int, name varchar'", "'id int, name varchar, tag date'"})
  void aColumnThatIsNamedToNoEffectMayChangeOrGo(String customer) throws IOException {
    Input named = select(mysql("customer"), "id", "name", "tag", "loud=UPPER(tag)");
    shop.write("wide", select(join(mysql("orders"), named, "cid", "id"), "name", "x=cid + 1"));
    shop.write("tags", select(mysql("customer"), "id", "name"));
    submit();
    shop.define("customer", customer);
    JobDiff diff = submit();
    assertThat(tables(diff, Action.RESUME)).containsExactly("wide", "tags");
    assertSettled(diff);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          id int, tag varchar, mail varchar unique                  | It loses name.
          id int, title varchar, tag varchar, mail varchar unique   | It gains title, and loses name.
          """)
  void aMirrorAndItsReadersFollowAColumn(String customer, String reason) throws IOException {
    shop.write("customer", mysql("customer"));
    shop.write("wide", join(mysql("orders"), shop.read("customer"), "cid", "id"));
    submit();
    shop.define("customer", customer);
    JobDiff diff = submit();
    assertThat(tables(diff, Action.REFILL)).containsExactly("customer", "wide");
    assertThat(diff.verdicts.get("customer").reason()).isEqualTo(reason);
    assertSettled(diff);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          id int, name varchar, tag varchar, mail varchar unique, more int | false | It gains more.
          id int, name varchar, mail varchar unique                        | true  | It loses tag.
          id int, name int, tag varchar, mail varchar unique               | true  | It now has name INT.
          id bigint, name varchar, tag varchar, mail varchar unique        | true  | It now has id BIGINT.
          """)
  void onlyNewColumnsAreAddedInPlace(String customer, boolean beside, String reason)
      throws IOException {
    shop.write("customer", mysql("customer"));
    submit();

    shop.define("customer", customer);
    JobDiff diff = submit();
    assertThat(diff.verdicts.get("customer").reason()).isEqualTo(reason);
    assertThat(Replacement.isUnderWay(folder.resolve("customer").toString())).isEqualTo(beside);
    assertSettled(diff);
  }

  @Test
  void aReplacementThatTheRecordDoesNotKnowIsBegunAgain() throws IOException {
    shop.write("customer", mysql("customer"));
    Plan.Table table = table(submit().plan, "customer");
    Replacement.begin(table.write().path(), table.forWriting().info(), false);

    JobDiff diff = submit();
    assertThat(tables(diff, Action.REFILL)).containsExactly("customer");
    assertSettled(diff);
  }

  @Test
  void aLookUpIsAPairWhileItsIndexIsGone() throws IOException {
    shop.write("customer", mysql("customer"));
    shop.write("direct", join(mysql("orders"), mysql("customer"), "code", "mail", "name"));
    shop.write("mirrored", join(mysql("orders"), shop.read("customer"), "code", "mail", "name"));
    submit();

    for (String key : List.of("_key", "id")) {
      shop.define("customer", key.equals("id") ? CUSTOMER : CUSTOMER.replace(" unique", ""));
      JobDiff diff = submit();
      assertThat(tables(diff, Action.REFILL)).contains("direct", "mirrored");
      assertThat(keys(diff.plan))
          .containsEntry("direct", List.of(key))
          .containsEntry("mirrored", List.of(key));
      assertSettled(diff);
    }
  }

  @Test
  void aRebuildTakesTheSourcesAsTheyAre() throws IOException {
    shop.write("pair", join(mysql("orders"), mysql("customer"), "code", "tag", "name"));
    submit();
    shop.define("orders", "code varchar, id int, cid int, at datetime, spare int");
    shop.define("customer", CUSTOMER.replace("tag varchar", "tag varchar unique"));
    assertThat(table(submit("pair").plan, "pair").input().schema().names())
        .containsExactly("code", "id", "cid", "at", "spare", "name");
  }

  @Test
  void aTtlKeepsAMirrorThatHasTheColumnsWhichItReadsBack() throws IOException {
    Input orders = select(mysql("orders"), "cid");
    shop.write("copy", select(mysql("orders"), "id", "cid", "code", "at", "spare"));
    shop.write("retiring", retiring(orders));
    submit();
    shop.define("orders", ORDERS + ", note text");
    Plan plan = submit().plan;
    Node.Scan scan = table(plan, "retiring").nodes(Node.Scan.class).get(0);
    assertThat(plan.mirror(scan).map(Plan.Table::name)).contains("copy");

    shop.write("more", retiring(select(mysql("orders"), "cid", "note")));
    assertThatThrownBy(this::submit).hasMessageContaining("shop.orders has no mirror");
  }

  @Test
  void aJobThatReadsAnotherJobsMirrorsResumesToo() throws IOException {
    Shop mirrors = shop.write("orders", mysql("orders")).write("customer", mysql("customer"));
    Shop reader = new Shop(folder);
    reader.write(
        "pair",
        join(
            select(reader.read("orders"), "code"), reader.read("customer"), "code", "tag", "name"));
    reader.write("wide", join(reader.read("orders"), reader.read("customer"), "cid", "id"));
    reader.write("copy", select(reader.read("customer"), "id", "name", "tag", "mail"));
    Shop.submit(mirrors.describe("mirrors"));
    Shop.submit(reader.describe("reader"));
    mirrors.define("customer", "at date, id int, tag varchar, name text, mail text");
    Shop.submit(mirrors.describe("mirrors"));
    assertThat(tables(Shop.submit(reader.describe("reader")), Action.RESUME)).hasSize(3);
  }

  @Test
  void aLostIndexIsPassedOnFromJobToJobUntilItStopsALookUp() throws IOException {
    shop.write("orders", mysql("orders")).write("customer", mysql("customer"));
    Shop middle = new Shop(folder);
    middle.write("copy", select(middle.read("customer"), "name", "address=mail"));
    middle.write("by_id", join(middle.read("orders"), middle.read("customer"), "cid", "id"));
    Shop last = new Shop(folder);
    last.write("wide", join(last.read("orders"), last.read("copy"), "code", "address", "name"));
    Plan mirrors = submit().plan;
    List<Reliance.Heir> heirs =
        Reliance.on(table(mirrors, "customer").nodes(Node.Scan.class).get(0), mirrors).heirs();
    List<Plan> readers =
        List.of(
            Shop.submit(middle.describe("middle")).plan, Shop.submit(last.describe("last")).plan);
    readers.forEach(JobDiffTest::openSources);

    Reliance.tell(heirs, any -> true);
    openSources(readers.get(0));
    assertThatThrownBy(() -> openSources(readers.get(1)))
        .hasMessageContaining("Table copy of the job middle has lost the unique index on address")
        .hasMessageEndingWith("`submit JOB --refill wide`.");
    assertThat(tables(new JobDiff(last.describe("last"), Reload.NONE), Action.REFILL))
        .containsExactly("wide");

    Reliance.tell(heirs, any -> false);
    readers.forEach(JobDiffTest::openSources);
    assertThat(tables(Shop.submit(last.describe("last")), Action.RESUME)).containsExactly("wide");
  }

  private static void openSources(Plan plan) {
    for (Node.HudiScan scan : plan.nodes(Node.HudiScan.class)) {
      new TableReader(scan.forReading(), Reliance.on(scan, plan)::follow).next(Commit.NONE);
    }
  }

  private Shop everyKind() {
    Input orders = mysql("orders");
    Input customer = mysql("customer");
    return shop.write("orders", orders)
        .write("customer", customer)
        .write("named", select(orders, "id", "cid", "code", "at", "spare"))
        .write("named_again", select(shop.read("customer"), "id", "name", "tag", "mail"))
        .write("computed", select(select(orders, "*", "twice=spare + cid"), "twice", "at"))
        .write("wide", join(orders, customer, "cid", "id"))
        .write("mirrored", join(shop.read("orders"), shop.read("customer"), "cid", "id"))
        .write("pair", join(orders, customer, "code", "tag", "name"))
        .write("by_mail", join(orders, customer, "code", "mail", "tag"))
        .write("retiring", retiring(select(orders, "cid", "at")));
  }

  /** The next submit resumes every table, and status and verify plan them as the run did. */
  private void assertSettled(JobDiff diff) throws IOException {
    Plan stored = Deployment.read(record()).plan(new FlinkSql());
    JobDiff again = revise();
    for (Plan.Table table : diff.plan.tables()) {
      assertThat(again.verdicts.get(table.name()).action()).isEqualTo(Action.RESUME);
      assertThat(table(stored, table.name()).input().shape()).isEqualTo(table.input().shape());
    }
  }

  private JobDiff revise() throws IOException {
    return new JobDiff(shop.describe("job"), Reload.NONE);
  }

  private JobDiff submit(String... rebuild) throws IOException {
    return Shop.submit(shop.describe("job"), rebuild);
  }

  private void forgetChoices() {
    Deployment deployed = Deployment.read(record());
    Map<String, Deployment.Table> tables = new TreeMap<>(deployed.tables());
    tables.replaceAll((name, table) -> Json.with(table, "choices", null));
    Json.with(deployed, "tables", tables).save(record());
  }

  private Location record() {
    return new Location(shop.describe("job").state());
  }

  private static List<String> tables(JobDiff diff, Action action) {
    Map<String, TableAction> verdicts = diff.verdicts;
    return verdicts.keySet().stream()
        .filter(name -> verdicts.get(name).action() == action)
        .toList();
  }

  private static Plan.Table table(Plan plan, String name) {
    return plan.tables().stream().filter(each -> each.name().equals(name)).findAny().orElseThrow();
  }

  private static Map<String, List<String>> keys(Plan plan) {
    Map<String, List<String>> keys = new TreeMap<>();
    plan.tables().forEach(table -> keys.put(table.name(), table.input().schema().key()));
    return keys;
  }

  private static Input retiring(Input orders) {
    Map<String, String> name = Map.of("name", "name");
    return new Join(
        orders, mysql("customer"), "left", Map.of("cid", "id"), name, null, 1, 0, "repair");
  }
}
