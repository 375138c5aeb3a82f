package io.hudijoin.hudi.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.hudi.Commit;
import io.hudijoin.hudi.HudiOptions;
import io.hudijoin.hudi.ReaderMarks;
import io.hudijoin.hudi.TableCreator;
import io.hudijoin.hudi.TableLayout;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.TestTable;
import io.hudijoin.hudi.Timeline;
import io.hudijoin.hudi.write.TableCleaner;
import io.hudijoin.hudi.write.TableWriter;
import io.hudijoin.row.Rows;
import io.hudijoin.storage.Location;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Reading a real table while it is compacted, cleaned and archived. */
class TableReaderTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRollbackThatWasCutOffBringsNoOldVersionBack(boolean archivedBefore, @TempDir Path own)
      throws Exception {
    TestTable written = new TestTable(own, 0);
    String dead = written.begin();
    new Timeline(written.spec()).rollBack(dead);
    Path timeline = own.resolve(".hoodie/timeline");
    Map<Path, byte[]> unfinished = new HashMap<>();
    for (File file : timeline.toFile().listFiles((any, name) -> name.contains(".rollback"))) {
      if (file.getName().endsWith(".rollback")) {
        Files.delete(file.toPath());
      } else {
        unfinished.put(file.toPath(), Files.readAllBytes(file.toPath()));
      }
    }
    assertThat(unfinished).hasSize(2);
    written.commit(1, 0);
    written.commit(1, 1);
    File log = own.toFile().listFiles((any, name) -> name.contains(".log."))[0];
    byte[] oldVersion = Files.readAllBytes(log.toPath());

    written.commit(1, 2);
    for (int value = 0; value < 6; value++) {
      written.compact();
      written.commit(2, value);
      new TableCleaner(written.spec()).run(System.currentTimeMillis() + 1000);
    }
    // The cleaner can leave a file of an archived write.
    Files.write(log.toPath(), oldVersion);
    if (archivedBefore) {
      unfinished.forEach((file, bytes) -> Location.of(file).write(bytes, false));
      TableCreator.create(own.toString(), written.spec().info(), 8);
    }

    assertThat(new Timeline(written.spec()).oldest().sequence()).isGreaterThan(2);
    assertThat(written.rows()).extracting(row -> row.getInt(1)).containsExactlyInAnyOrder(2, 5);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aReaderThatIsOlderThanSoftDeletesTakesThemForDeletes(boolean copied, @TempDir Path own)
      throws Exception {
    TestTable plain = new TestTable(own, 3_600_000, new TableLayout(copied, List.of()));
    plain.commit(1, 1);
    Commit read = plain.commit(3, 3);
    Map<Integer, Integer> copy = new TreeMap<>(plain.snapshot());
    TestTable soft = plain.softDeleting();
    Rows rows = new Rows(soft.spec().info().schema().columns());

    for (boolean gone : new boolean[] {true, false, true}) {
      soft.commit(rows.row(new Object[] {1, 1, gone}, false));
      read = plain.follow(read, copy);
      assertThat(copy)
          .isEqualTo(gone ? Map.of(3, 3) : Map.of(1, 1, 3, 3))
          .isEqualTo(plain.snapshot());
      assertThat(soft.rows()).hasSize(2);
    }
  }

  @Test
  void aRowDeletedBetweenACompactionsPlanAndItsCompletionStaysDeleted() throws Exception {
    TestTable table = new TestTable(folder, 0);
    table.commit(1, 10);
    Commit both = table.commit(3, 30);
    assertThat(table.planCompaction()).isPresent();
    table.commit(1, null);
    assertThat(table.snapshot()).isEqualTo(Map.of(3, 30));

    table.compact();

    Map<Integer, Integer> copy = new HashMap<>();
    table.follow(Commit.NONE, copy);
    assertThat(copy).isEqualTo(table.snapshot()).isEqualTo(Map.of(3, 30));
    assertThat(table.snapshot(both)).isEqualTo(Map.of(1, 10, 3, 30));
    assertThat(count(".parquet")).isEqualTo(2);
  }

  @Test
  void aWriteThatBeganBeforeACompactionAndEndedAfterItIsInTheSnapshot() throws Exception {
    TestTable table = new TestTable(folder, 0);
    table.commit(1, 9);
    table.commit(1, 10);
    String slow = table.begin();
    table.compact();
    table.finish(slow, 1, 11);

    assertThat(table.snapshot()).isEqualTo(Map.of(1, 11));
  }

  @Test
  void aSnapshotLacksTheFirstFileOfALaterWriteThatHadBegunByThen() throws Exception {
    TestTable table = new TestTable(folder, 0);
    String first = table.begin();
    String second = table.begin();
    Commit earlier = table.finish(first, 1, 10);
    table.finish(second, 2, 20);

    assertThat(count(".parquet")).isEqualTo(2);
    assertThat(table.snapshot(earlier)).isEqualTo(Map.of(1, 10));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aWriteThatEndsAsAReadingBeginsHidesNoRow(boolean copied, @TempDir Path own)
      throws Exception {
    TestTable table = new TestTable(own, 3_600_000, new TableLayout(copied, List.of()));
    table.commit(1, 10);
    Commit last = table.commit(2, 20);
    table.commit(1, 11);

    TableReader reader = new TableReader(table.spec());
    List<Integer> values = new ArrayList<>();
    for (int bucket = 0; bucket < table.spec().info().buckets(); bucket++) {
      reader.newest(bucket, last).forEachRemaining(row -> values.add(row.getInt(1)));
    }
    assertThat(values).containsExactlyInAnyOrder(10, 20);
  }

  @Test
  void aCommitIsSeenAsSoonAsItIsAnnounced() throws Exception {
    TestTable table = new TestTable(folder, 0);
    TableReader reader = new TableReader(table.spec());
    assertThat(reader.next(Commit.NONE)).isEmpty();

    Commit first = table.commit(1, 10);

    assertThat(reader.next(Commit.NONE)).contains(first);
  }

  @Tag("slow")
  @Test
  void cleaningAndArchivalWaitForAReaderAndGoOnWhenItHasMoved() throws Exception {
    TestTable table = new TestTable(folder, 0);
    table.commit(0, 0);
    Commit mark = table.commit(1, 0);
    ReaderMarks.leave(table.spec(), "reader", mark);
    age(table, Duration.ofDays(6));

    Map<Integer, Integer> copy = table.snapshot(mark);
    assertThat(copy).isEqualTo(Map.of(0, 0, 1, 0));
    ReaderMarks.leave(table.spec(), "reader", table.follow(mark, copy));
    assertThat(copy).isEqualTo(table.snapshot()).isEqualTo(Map.of(1, 8));

    assertThat(count(".deltacommit")).isEqualTo(11);
    new TableCleaner(table.spec()).run(System.currentTimeMillis() + 1);
    assertThat(count(".deltacommit")).isLessThan(5);
    assertThat(count(".parquet")).isLessThan(6);
    assertThat(table.snapshot()).isEqualTo(copy);
  }

  @Tag("slow")
  @Test
  void noWriteIsArchivedWhileItsCompactionIsPending() throws Exception {
    TestTable table = new TestTable(folder, 0);
    for (int id = 0; id < 12; id++) {
      table.commit(id, 0);
      if (id == 5) {
        assertThat(table.planCompaction()).isPresent();
      }
    }
    new TableCleaner(table.spec()).run(System.currentTimeMillis() + 1);
    assertThat(count(".deltacommit")).isEqualTo(12);

    table.compact();
    new TableCleaner(table.spec()).run(System.currentTimeMillis() + 1);
    assertThat(count(".deltacommit")).isLessThan(12);
    assertThat(table.snapshot()).hasSize(12);
  }

  @Tag("slow")
  @Test
  void replacedFilesStayAsLongAsRetainSays() throws Exception {
    TestTable table = new TestTable(folder, Duration.ofHours(1).toMillis());
    table.commit(0, 0);
    Commit first = table.commit(1, 0);
    age(table, Duration.ofMinutes(59));
    assertThat(table.snapshot(first)).isEqualTo(Map.of(0, 0, 1, 0));
    long files = count(".parquet");

    new TableCleaner(table.spec())
        .run(System.currentTimeMillis() + Duration.ofMinutes(61).toMillis());
    assertThat(count(".parquet")).isLessThan(files);
  }

  @Tag("slow")
  @ParameterizedTest
  @CsvSource({"commits.retained, 500", "fileversions.retained, 50", "automatic, false"})
  void andAsLongAsAnOptionSays(String option, String value) throws Exception {
    TestTable table = new TestTable(folder, 0);
    Commit first = table.commit(1, 0);
    for (int next = 1; next <= 4; next++) {
      table.commit(1, next);
      table.compact();
    }
    Map<String, String> options = Map.of("hoodie.clean." + option, value);
    HudiOptions.check("t", options);
    TableSpec asking =
        new TableSpec(folder.toString(), table.spec().info(), Duration.ZERO, 0, options);
    new TableWriter(asking);
    long files = count(".parquet");

    new TableCleaner(asking).run(System.currentTimeMillis() + 1);
    assertThat(table.snapshot(first)).isEqualTo(Map.of(1, 0));
    assertThat(count(".parquet")).isEqualTo(files);

    new TableCleaner(table.spec()).run(System.currentTimeMillis() + 1);
    assertThat(count(".parquet")).isLessThan(files);
  }

  @Tag("slow")
  @Test
  void aReaderMoreThanSevenDaysBehindStopsAtEveryPositionThatItCannotServe() throws Exception {
    TestTable table = new TestTable(folder, 0);
    table.commit(0, 0);
    Commit mark = table.commit(1, 0);
    ReaderMarks.leave(table.spec(), "reader", mark);
    List<Commit> commits = age(table, Duration.ofDays(8));

    assertThatThrownBy(() -> table.follow(mark, new HashMap<>()))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining("commit 3 has been archived")
        .matches(stop -> ((Refusal) stop).cause() == Cause.HISTORY_LOST);
    assertThatThrownBy(() -> table.snapshot(mark)).isInstanceOf(Refusal.class);
    int served = 0;
    for (int value = 1; value <= commits.size(); value++) {
      try {
        Map<Integer, Integer> copy = table.snapshot(commits.get(value - 1));
        assertThat(copy).isEqualTo(Map.of(1, value));
        table.follow(commits.get(value - 1), copy);
        assertThat(copy).isEqualTo(Map.of(1, 8));
        served++;
      } catch (Refusal stop) {
        assertThat(stop).hasMessageContaining("fallen too far behind");
      }
    }
    assertThat(served).isBetween(1, 4);
  }

  @Test
  void aLogFileThatIsGoneOrCutShortIsAStop() throws Exception {
    TestTable table = new TestTable(folder, 0);
    table.commit(1, 9);
    table.commit(1, 10);
    Path log;
    try (Stream<Path> files = Files.list(folder)) {
      log = files.filter(file -> file.toString().contains(".log.")).findAny().orElseThrow();
    }
    byte[] whole = Files.readAllBytes(log);
    for (int length : new int[] {whole.length - 20, 0}) {
      Files.write(log, Arrays.copyOf(whole, length));
      assertThatThrownBy(() -> table.follow(Commit.NONE, new HashMap<>()))
          .hasMessageContaining("is damaged");
    }
    Files.delete(log);
    assertThatThrownBy(() -> table.follow(Commit.NONE, new HashMap<>()))
        .hasMessageContaining("has been cleaned");
  }

  @Test
  void aTableThatIsRebuiltUnderItsReaderIsAStop() throws Exception {
    TestTable table = new TestTable(folder, 0);
    TableReader reader = new TableReader(table.spec());

    TableCreator.discard(folder.toString(), null);
    new TestTable(folder, 0).commit(1, 10);

    assertThatThrownBy(() -> reader.next(Commit.NONE)).hasMessageContaining("has been rebuilt");
  }

  /** Deletes row 0, sets row 1 to 1 to 8 with compactions, and cleans as if time had passed. */
  private static List<Commit> age(TestTable table, Duration later) {
    table.commit(0, null);
    List<Commit> commits = new ArrayList<>();
    for (int value = 1; value <= 8; value++) {
      commits.add(table.commit(1, value));
      table.compact();
    }
    new TableCleaner(table.spec()).run(System.currentTimeMillis() + later.toMillis());
    return commits;
  }

  /** Files of the table and its active timeline. */
  private long count(String ending) throws Exception {
    try (Stream<Path> files = Files.walk(folder)) {
      return files
          .map(Path::toString)
          .filter(name -> name.endsWith(ending) && !name.contains("/history/"))
          .count();
    }
  }
}
