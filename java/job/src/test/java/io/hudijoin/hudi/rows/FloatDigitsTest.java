package io.hudijoin.hudi.rows;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hudijoin.hudi.Commit;
import io.hudijoin.hudi.TableCreator;
import io.hudijoin.hudi.TableInfo;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.TestTable;
import io.hudijoin.hudi.Timeline;
import io.hudijoin.hudi.write.TableWriter;
import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import io.hudijoin.row.Rows;
import io.hudijoin.row.Schema;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds on every Java. */
class FloatDigitsTest {
  private static final String OLD = "1.9999999999999998E23";
  private static final String NEW = "2.0E23";
  private static final boolean ON_JAVA_17 = Double.toString(2e23).equals(OLD);
  private static final Schema SCHEMA =
      new Schema(List.of(Column.of("id", Kind.DOUBLE)), List.of("id"));
  private static final TableInfo UNSTATED =
      new TableInfo("t", "j", "j", "db", "t", 1, SCHEMA, TestTable.PLAIN);

  private String path;

  @BeforeEach
  void create(@TempDir Path folder) throws IOException {
    path = folder.toString();
    TableCreator.create(path, UNSTATED, 8);
  }

  @Test
  void aNewTableHasTheSameKeysOnEveryJava() {
    assertThat(keyOf(2e23)).isEqualTo(NEW);
    assertThat(keyOf(0x1p-44)).isEqualTo("5.684341886080802E-14");
    assertThat(keyOf(1.5)).isEqualTo("1.5");
    assertThat(FloatDigits.spell(Float.MIN_NORMAL, FloatDigits.SHORTEST))
        .isEqualTo("1.1754944E-38");
  }

  @Test
  void anOlderTableWithOrdinaryKeysGoesOnAnywhere() throws IOException {
    written("1.5", "1.0E-5");
    TableCreator.create(path, UNSTATED, 8);
    assertThat(keyOf(2e23)).isEqualTo(NEW);
  }

  @Test
  void soDoesOneFromALaterJavaWithAnOpenWrite() throws IOException {
    openWrite(written("1.5", NEW));
    TableCreator.create(path, UNSTATED, 8);
    assertThat(keyOf(2e23)).isEqualTo(NEW);
  }

  @Test
  void anOpenWriteMayHoldKeysInThisJavasDigits() throws IOException {
    openWrite(written("1.5"));
    TableCreator.create(path, UNSTATED, 8);
    assertThat(keyOf(2e23)).isEqualTo(Double.toString(2e23));
  }

  @Test
  void oneWithKeysFromJava17GoesOnThereAlone() throws IOException {
    written("1.5", OLD);
    if (ON_JAVA_17) {
      TableCreator.create(path, UNSTATED, 8);
      assertThat(keyOf(2e23)).isEqualTo(OLD);
    } else {
      assertThatThrownBy(() -> TableCreator.create(path, UNSTATED, 8))
          .hasMessageContainingAll("run the job on Java 17", "--refill t");
      TableSpec stated = TableSpec.forReading(path, UNSTATED.with(FloatDigits.JAVA_17));
      assertThatThrownBy(() -> new TableWriter(stated)).hasMessageContaining("on Java 17");
    }
  }

  @Test
  void oneThatHasARowTwiceNeedsARefill() throws IOException {
    written(OLD, NEW);
    assertThat(FloatDigits.misfit(path, UNSTATED)).get().asString().contains("Java 17");
  }

  private String keyOf(double id) {
    return new RecordKeys(TableInfo.find(path).orElseThrow()).place(row(id)).recordKey();
  }

  /** Leaves a table that does not state its digits, with these record keys. */
  private Timeline written(String... keys) {
    UNSTATED.save(path);
    TableSpec spec = TableSpec.forReading(path, UNSTATED);
    Timeline timeline = new Timeline(spec);
    String instant = openWrite(timeline);
    TableWriter writer = new TableWriter(spec);
    for (String key : keys) {
      writer.add(
          Partitions.NONE, new RecordKeys.Place(key, 0), Rows.bytes(row(Double.parseDouble(key))));
    }
    timeline.complete(new Commit(1, instant, 0), writer.flush(instant), TestTable.cutAt(0));
    return timeline;
  }

  private static String openWrite(Timeline timeline) {
    String instant = timeline.newInstant();
    timeline.open(instant);
    return instant;
  }

  private static RowData row(double id) {
    return new Rows(SCHEMA.columns()).row(new Object[] {id}, false);
  }
}
