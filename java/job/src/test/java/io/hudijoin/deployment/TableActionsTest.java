package io.hudijoin.deployment;

import static io.hudijoin.deployment.Shop.join;
import static io.hudijoin.deployment.Shop.mysql;
import static io.hudijoin.deployment.Shop.select;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.hudijoin.description.JobDescription.Input;
import io.hudijoin.description.JobDescription.Where;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.hudi.Commit;
import io.hudijoin.hudi.Replacement;
import io.hudijoin.hudi.TableInfo;
import io.hudijoin.hudi.TableLayout;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.TestTable;
import io.hudijoin.hudi.Timeline;
import io.hudijoin.progress.ProgressEntry;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.storage.Location;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a submit does after the job or its folders have changed, with no job running. */
class TableActionsTest {
  private static final Input ORDERS = mysql("orders");
  private static final Input CUSTOMER = mysql("customer");

  @TempDir private Path folder;
  private Shop shop;

  @BeforeEach
  void define() {
    shop =
        new Shop(folder).define("orders", "id int, cid int").define("customer", "id int, tag text");
    shop.write("customer", CUSTOMER);
  }

  @Test
  void tablesComeAndGoAndARebuildReachesThoseThatReadIt() throws IOException {
    shop.write("orders", ORDERS).write("old", select(ORDERS, "id"));
    assertThat(submit()).isEqualTo("customer CREATE, orders CREATE, old CREATE");
    endFirstSnapshot();
    shop.drop("old").write("wide", join(shop.read("orders"), shop.read("customer"), "cid", "id"));
    assertThat(submit()).isEqualTo("customer RESUME, orders RESUME, wide BACKFILL, old LEAVE");
    assertThat(submit("customer")).isEqualTo("customer REBUILD, orders RESUME, wide REBUILD");
    assertThat(submit()).isEqualTo("customer RESUME, orders RESUME, wide RESUME");
    shop.write("old", select(ORDERS, "id"));
    assertRefused(Cause.JOB_CHANGED, "old was written before, but the job has no saved", "old");
  }

  @Test
  void aSnapshotThatLosesATableBeforeItEndsIsTakenAgain() throws IOException {
    shop.write("orders", ORDERS);
    submit();
    assertThat(submit("orders")).isEqualTo("customer REFILL, orders REBUILD");
  }

  @Test
  void aChangedQueryRefillsItsTable() throws IOException {
    shop.write("orders", ORDERS).write("copy", shop.read("orders"));
    submit();
    endFirstSnapshot();

    shop.write("orders", new Where(ORDERS, "cid > 0"));
    assertThat(submit()).isEqualTo("customer RESUME, orders REFILL, copy RESUME");
    assertThat(submit()).isEqualTo("customer RESUME, orders RESUME, copy RESUME");
    shop.write("orders", select(ORDERS, "id", "cid=cid + 1"));
    assertThat(submit()).isEqualTo("customer RESUME, orders REFILL, copy RESUME");
    shop.write("orders", join(ORDERS, CUSTOMER, "cid", "id", "tag"));
    assertThat(submit()).isEqualTo("customer RESUME, orders REFILL, copy REFILL");

    shop.write("orders", ORDERS);
    assertThat(submit()).isEqualTo("customer RESUME, orders REFILL, copy REFILL");

    shop.drop("copy").write("orders", select(ORDERS, "id", "cid=cid > 0"));
    assertThat(submit()).isEqualTo("customer RESUME, orders REFILL, copy LEAVE");
  }

  @Test
  void anotherSourceReplacesATablesRowsOnlyWhenAsked() throws IOException {
    submit();
    shop.define("staging", "id int, tag text").write("customer", mysql("staging"));

    assertThat(assertRefused(Cause.JOB_CHANGED, "does not fit", "customer"))
        .endsWith("JOB --refill customer`.");
    assertThat(refill("customer")).isEqualTo("customer REFILL");
    assertThat(submit()).isEqualTo("customer RESUME");
  }

  @Test
  void oneCommandCuresTablesThatNeedARefillAndARebuild() throws IOException {
    shop.write("orders", ORDERS);
    submit();
    shop.define("staging", "id int, tag text").write("customer", mysql("staging"));
    new Location(folder.resolve("orders").toString()).delete();

    assertThatThrownBy(this::submit)
        .hasMessageEndingWith("`submit JOB --refill customer --rebuild orders`.");
    assertThat(submit(new Reload(List.of("orders"), List.of("customer"), false)))
        .isEqualTo("customer REFILL, orders REBUILD");
  }

  @Test
  void otherBucketsOrAnotherLayoutRefillATableAndItsReaders() throws IOException {
    shop.write("copy", shop.read("customer")).write("last", shop.read("copy"));
    submit();
    shop.with("customer", "retainMillis", 7_200_000);
    assertThat(submit()).isEqualTo("customer RESUME, copy RESUME, last RESUME");
    Map<String, Object> changes =
        Map.of("buckets", 8, "copyOnWrite", true, "partitionBy", List.of("id"));
    for (Map.Entry<String, Object> change : changes.entrySet()) {
      shop.with("customer", change.getKey(), change.getValue());
      assertThat(submit()).isEqualTo("customer REFILL, copy REFILL, last RESUME");
      assertThat(submit()).isEqualTo("customer RESUME, copy RESUME, last RESUME");
    }
    TableInfo planned = TableInfo.planned(folder.resolve("customer").toString());
    assertThat(planned.buckets()).isEqualTo(8);
    assertThat(planned.layout()).isEqualTo(new TableLayout(true, List.of("id")));
  }

  @Test
  void aTableKeepsItsDeletedRowsUnlessItIsNamedForARebuild() throws IOException {
    shop.write("copy", shop.read("customer"));
    submit();
    shop.with("copy", "softDelete", "gone");
    assertThat(submit()).isEqualTo("customer RESUME, copy REFILL");
    assertThat(submit()).isEqualTo("customer RESUME, copy RESUME");
    String path = folder.resolve("copy").toString();
    Timeline timeline = new Timeline(TableSpec.forReading(path, TableInfo.planned(path)));
    String instant = timeline.newInstant();
    timeline.open(instant);
    timeline.complete(new Commit(1, instant, 0), List.of(), TestTable.cutAt(0));

    assertThat(submit("customer")).isEqualTo("customer REBUILD, copy REFILL");
    shop.write("copy", select(shop.read("customer"), "id", "tag=id"));
    assertRefused(Cause.DEFINITION_CHANGED, "since tag STRING", "copy");
    shop.write("copy", shop.read("customer")).with("copy", "softDelete", null);
    assertThat(assertRefused(Cause.JOB_CHANGED, "would lose its deleted rows", "copy"))
        .endsWith("JOB --rebuild copy`.");
    shop.with("copy", "softDelete", "TAG");
    assertRefused(Cause.INVALID_JOB, "has one of that name", "copy");
    shop.with("copy", "softDelete", "is gone");
    assertRefused(Cause.INVALID_JOB, "ASCII letters", "copy");
    shop.with("copy", "softDelete", "deleted");
    assertThat(submit()).isEqualTo("customer RESUME, copy REFILL");
    assertThat(Replacement.isUnderWay(path)).isTrue();
  }

  @Test
  void aTableWhoseRecordIsLostIsTakenOverWhenAsked() throws IOException {
    submit();
    new Location(shop.describe("job").state()).delete();
    assertThat(assertRefused(Cause.JOB_CHANGED, "state has been deleted", "customer"))
        .endsWith("JOB --refill customer`.");
    assertThat(refill("customer")).isEqualTo("customer REFILL");
    assertThat(submit()).isEqualTo("customer RESUME");
  }

  @Test
  void aFolderThatIsNotTheJobsIsNeverTaken() throws IOException {
    submit();
    assertThatThrownBy(() -> Shop.submit(shop.describe("another"), "customer"))
        .hasMessageContaining("belongs to another job, named job");
    Files.move(folder.resolve("customer"), folder.resolve("moved"));
    assertRefused(Cause.STORAGE, "is gone", "customer");
    Path theirs = Files.createDirectory(folder.resolve("customer")).resolve("data.parquet");
    Files.writeString(theirs, "theirs");
    assertRefused(Cause.STORAGE, "files that hudijoin did not write", "customer");
    assertThatThrownBy(() -> submit("customer")).hasMessageContaining("did not write");
    assertThat(theirs).hasContent("theirs");
  }

  @ParameterizedTest
  @CsvSource({
    "hoodie.compact.inline, true, could make the table wrong",
    "hoodie.keep.min.comits, 5, misspelt",
    "hoodie.keep.min.commits, few, to 'few'",
    "hoodie.keep.min.commits, 40, not above",
    "hoodie.parquet.compression.codec, lzo, gzip"
  })
  void aWrongOptionOfHudiWritesNothing(String name, String value, String words) {
    shop.with("customer", "options", Map.of(name, value));
    assertThatThrownBy(this::submit).isInstanceOf(Refusal.class).hasMessageContaining(words);
    assertThat(folder).isEmptyDirectory();
  }

  private void endFirstSnapshot() {
    ProgressStore.of(new Location(shop.describe("job").state()))
        .post("mysql-1", new ProgressEntry(1, 0, Map.of()));
  }

  /** Returns the fix. */
  private String assertRefused(Cause cause, String words, String table) {
    Refusal refusal = assertThrows(Refusal.class, this::submit);
    assertThat(refusal).hasMessageContaining(words);
    assertThat(refusal.cause()).isEqualTo(cause);
    assertThat(refusal.tables()).containsExactly(table);
    return refusal.fix();
  }

  private String submit(String... rebuild) throws IOException {
    return submit(new Reload(List.of(rebuild), List.of(), false));
  }

  private String refill(String table) throws IOException {
    return submit(new Reload(List.of(), List.of(table), false));
  }

  /** Returns what it did with each table. */
  private String submit(Reload reload) throws IOException {
    return Shop.submit(shop.describe("job"), reload).verdicts.entrySet().stream()
        .map(each -> each.getKey() + " " + each.getValue().action())
        .collect(Collectors.joining(", "));
  }
}
