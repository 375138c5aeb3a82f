package io.hudijoin.sink.hudi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hudijoin.hudi.Commit;
import io.hudijoin.hudi.Replacement;
import io.hudijoin.hudi.TableClient;
import io.hudijoin.hudi.TableInfo;
import io.hudijoin.hudi.TableLayout;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.TestTable;
import io.hudijoin.hudi.Timeline;
import io.hudijoin.hudi.write.Compactions;
import io.hudijoin.hudi.write.FileGroup;
import io.hudijoin.hudi.write.TableCleaner;
import io.hudijoin.hudi.write.TableWriter;
import io.hudijoin.storage.Location;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A table's rows are loaded beside the old ones, and swapped in. */
class ReplacementTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "false, 8, false",
    "false, 8, true",
    "true, 8, false",
    "false, 6, false",
    "false, 6, true",
    "true, 6, false"
  })
  void readersSeeTheOldRowsAndThenExactlyThoseThatWereCheckpointed(
      boolean copyOnWrite, int version, boolean merges) throws Exception {
    TestTable old =
        TestTable.ofVersion(version, folder, 3_600_000, new TableLayout(copyOnWrite, List.of()));
    old.commit(1, 1);
    old.commit(2, 2);
    Map<Integer, Integer> copy = new TreeMap<>();
    Commit read = old.follow(Commit.NONE, copy);
    List<Committable> saved =
        new ArrayList<>(List.of(write(old, new TableWriter(old.spec()), old.begin(), 7, 7)));

    TestTable next = old.replacement("id");
    String since = next.spec().info().since();
    TableWriter first = new TableWriter(next.spec());
    saved.add(write(next, first, since, 2, 20));
    saved.add(write(next, first, since, 4, 40));
    List<String> staged = first.staged();
    // After the last checkpoint of an attempt that dies.
    write(next, first, since, 6, 60);
    write(next, first, since, 2, null);

    CommitProtocol protocol =
        new CommitProtocol(
            next.spec(), 1, saved, 2, checkpoint -> checkpoint >= 3, TestTable::cutAt);
    TableWriter second = new TableWriter(next.spec());
    second.restage(staged, any -> true);
    protocol.hold(write(next, second, since, 8, 80));
    for (FileGroup group : merges ? second.stagedWithLogs() : List.<FileGroup>of()) {
      protocol.hold(new Committable(0, since, second.compact(since, group)));
    }
    protocol.completed(2);
    assertThat(old.snapshot()).isEqualTo(Map.of(1, 1, 2, 2, 7, 7));
    assertThat(TableInfo.find(folder.toString())).contains(old.spec().info());

    protocol.completed(3);
    Map<Integer, Integer> expected = Map.of(2, 20, 4, 40, 8, 80);
    assertThat(TableInfo.find(folder.toString())).contains(next.spec().info());
    assertThat(next.snapshot()).isEqualTo(expected).isEqualTo(next.snapshotByHudiAlone());
    assertThat(next.uncompacted().isEmpty()).isEqualTo(merges || copyOnWrite);
    assertThat(new Timeline(next.spec()).pending()).isEmpty();
    assertThat(new Timeline(next.spec()).latestTime()).isGreaterThan(since);
    old.follow(read, copy);
    assertThat(copy).isEqualTo(expected);
    assertThat(old.snapshot(read)).isEqualTo(Map.of(1, 1, 2, 2));
  }

  @Test
  void aLaterOneSupersedesAnUnfinishedOneAndAPlannedCompaction() throws Exception {
    TestTable old = new TestTable(folder, 0);
    old.commit(1, 0);
    old.commit(1, 1);
    assertThat(old.planCompaction()).isPresent();
    TestTable given = old.replacement("id");
    Committable lost =
        write(given, new TableWriter(given.spec()), given.spec().info().since(), 2, 2);

    TestTable next = given.replacement("id");
    CommitProtocol protocol =
        new CommitProtocol(
            next.spec(), 1, List.of(lost), 2, checkpoint -> checkpoint >= 2, TestTable::cutAt);
    TableWriter writer = new TableWriter(next.spec());
    protocol.hold(write(next, writer, next.spec().info().since(), 3, 0));
    protocol.hold(write(next, writer, next.spec().info().since(), 3, 3));
    protocol.completed(2);
    Replacement.settle(folder.toString());
    assertThat(new Compactions(next.spec()).pending()).isEmpty();
    assertThat(next.planCompaction()).isPresent();
    next.compact();
    next.commit(5, 5);
    assertThat(next.snapshot()).isEqualTo(Map.of(3, 3, 5, 5));
    for (int value = 0; value < 6; value++) {
      next.commit(3, value);
      next.compact();
      new TableCleaner(next.spec()).run(System.currentTimeMillis() + 1000);
    }
    assertThat(next.snapshot()).isEqualTo(Map.of(3, 5, 5, 5));
    assertThat(Stream.of(folder.toFile().list()).filter(name -> name.matches("\\.?0.*")))
        .allMatch(name -> name.contains(next.spec().info().fileId(0).substring(8)));
  }

  @Test
  void aFileThatIsGoneKeepsTheOldRowsInPlace() throws Exception {
    TestTable old = new TestTable(folder, 0);
    old.commit(1, 1);
    TestTable next = old.replacement("id");
    String since = next.spec().info().since();
    List<Committable> saved = List.of(write(next, new TableWriter(next.spec()), since, 2, 2));
    Stream.of(folder.toFile().listFiles((any, name) -> name.contains(since))).forEach(File::delete);

    assertThatThrownBy(
            () -> new CommitProtocol(next.spec(), 1, saved, 1, any -> true, TestTable::cutAt))
        .hasMessageContaining("has lost the file");
    assertThat(old.snapshot()).isEqualTo(Map.of(1, 1));
  }

  @Test
  void aTableThatWasHalfDiscardedIsStillKnown() throws Exception {
    TestTable old = new TestTable(folder, 0);
    old.replacement("id");
    Files.delete(folder.resolve(".hoodie/hoodie.properties"));
    assertThat(TableInfo.find(folder.toString())).contains(old.spec().info());
  }

  @Test
  void aReaderOfTheOldKeyIsRefusedAtTheSwap() throws Exception {
    TestTable old = new TestTable(folder, 0);
    Commit read = old.commit(1, 1);
    TestTable next = old.replacement("id", "value");
    new CommitProtocol(next.spec(), 1, List.of(), 1, any -> true, TestTable::cutAt);

    assertThat(next.snapshot()).isEmpty();
    assertThatThrownBy(() -> old.follow(read, new TreeMap<>()))
        .hasMessageContaining("has got another key");
  }

  @ParameterizedTest
  @CsvSource({
    "merged, copied, 8",
    "merged, copied, 6",
    "copied, merged, 9",
    "merged, merged id, 8",
    "merged id, copied, 8",
    "merged id, merged id value, 8",
    "copied id value, merged id, 6"
  })
  void anotherLayoutAndOtherBuckets(String from, String to, int version) throws Exception {
    TestTable table = TestTable.ofVersion(version, folder, 0, layout(from));
    table.commit(1, 1);
    table.commit(2, 2);
    if (!layout(from).copyOnWrite()) {
      table.compact();
    }
    TestTable first = table;
    Commit read = table.commit(3, 3);
    Map<Integer, Integer> rows = new TreeMap<>(Map.of(1, 1, 2, 2, 3, 3));

    for (int value = 10; !table.spec().info().layout().equals(layout(to)); value++) {
      table.begin();
      TestTable next = table.rearranged(3, layout(to));
      long commits = new Timeline(next.spec()).last().sequence();
      CommitProtocol protocol =
          new CommitProtocol(next.spec(), 0, List.of(), commits, at -> at > 0, TestTable::cutAt);
      TableWriter writer = new TableWriter(next.spec());
      protocol.hold(write(next, writer, next.spec().info().since(), 1, value));
      protocol.hold(write(next, writer, next.spec().info().since(), 4, value));
      assertThat(table.snapshot()).isEqualTo(rows);
      if (table.spec().info().layout().partitioned()) {
        assertThat(listedPartitions()).doesNotContain("");
      }
      protocol.completed(1);
      Replacement.settle(folder.toString());
      table = next;
      rows = new TreeMap<>(Map.of(1, value, 4, value));
      assertThat(table.snapshot()).isEqualTo(rows);
    }
    assertThatThrownBy(() -> first.follow(read, new TreeMap<>())).hasMessageContaining("anew");
    TestTable last = table;
    assertThatThrownBy(() -> last.follow(read, new TreeMap<>())).hasMessageContaining("anew");

    for (int id = 5; id < 14; id++) {
      table.commit(id, id);
      table.commit(id, id);
      rows.put(id, id);
      if (!layout(to).copyOnWrite()) {
        table.compact();
      }
      new TableCleaner(table.spec()).run(System.currentTimeMillis() + 1000);
      assertThat(table.snapshot()).isEqualTo(rows);
    }
    String since = table.spec().info().since();
    HoodieTableMetaClient meta = TableClient.meta(folder.toString());
    assertThat(meta.getCommitActionType().equals("commit")).isEqualTo(layout(to).copyOnWrite());
    assertThat(meta.getActiveTimeline().getCommitsTimeline().findInstantsBefore(since).empty())
        .isTrue();
    assertThat(new Location(folder.toString()).files().map(Location::name))
        .filteredOn(name -> name.matches("\\.?\\d{8}-.*"))
        .allMatch(name -> name.contains(last.spec().info().fileId(0).substring(8)));
    assertThat(listedPartitions()).hasSize(layout(to).partitioned() ? rows.size() : 1);
  }

  private List<String> listedPartitions() {
    TableClient client =
        new TableClient(
            TableSpec.forReading(folder.toString(), TableInfo.planned(folder.toString())));
    return FSUtils.getAllPartitionPaths(client.engine(), client.meta(), false);
  }

  /** Its type, and then its partition columns. */
  private static TableLayout layout(String text) {
    List<String> words = List.of(text.split(" "));
    return new TableLayout(words.get(0).equals("copied"), words.subList(1, words.size()));
  }

  private static Committable write(
      TestTable table, TableWriter writer, String instant, int id, Integer value) {
    table.add(writer, id, value);
    return new Committable(0, instant, writer.flush(instant));
  }
}
