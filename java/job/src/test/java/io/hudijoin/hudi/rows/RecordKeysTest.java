package io.hudijoin.hudi.rows;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudijoin.hudi.TableInfo;
import io.hudijoin.hudi.TestTable;
import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import io.hudijoin.row.Rows;
import io.hudijoin.row.Schema;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.hudi.index.bucket.BucketIdentifier;
import org.junit.jupiter.api.Test;

class RecordKeysTest {
  private static final List<String> AWKWARD =
      List.of(
          "",
          " ",
          "a",
          "a,b",
          "a:1,b:2",
          "%2C",
          "%",
          "%25",
          ",",
          ":",
          "__empty__",
          "___empty__",
          "__null__",
          "___null__",
          "名");

  private static RecordKeys keys(Schema schema) {
    return new RecordKeys(new TableInfo("t", "j", "j", "db", "t", 7, schema, TestTable.PLAIN));
  }

  private static Schema text(String... names) {
    return new Schema(
        Arrays.stream(names).map(name -> Column.of(name, Kind.STRING)).toList(), List.of(names));
  }

  private static RowData row(Schema schema, String... values) {
    return new Rows(schema.columns())
        .row(Arrays.stream(values).map(StringData::fromString).toArray(), true);
  }

  @Test
  void everyKeyComesBackFromItsRecordKey() {
    for (String first : AWKWARD) {
      assertComesBack(text("a"), first);
      AWKWARD.forEach(second -> assertComesBack(text("a", "b"), first, second));
    }
  }

  @Test
  void nullIsAKeyOfItsOwnWhereAColumnMayHoldIt() {
    List<String> values = new ArrayList<>(AWKWARD);
    values.add(null);
    for (String first : values) {
      assertComesBack(nullable("a"), first);
      values.forEach(second -> assertComesBack(nullable("a", "b"), first, second));
    }
    assertThat(keys(text("a")).place(row(text("a"), "__null__")).recordKey()).isEqualTo("__null__");
  }

  private static Schema nullable(String... names) {
    List<Column> columns = text(names).columns().stream().map(it -> it.nullable(true)).toList();
    return new Schema(columns, List.of(names));
  }

  private static void assertComesBack(Schema schema, String... values) {
    String recordKey = keys(schema).place(row(schema, values)).recordKey();
    assertThat(recordKey).isNotEmpty();
    assertThat(keys(schema).deleteOf(recordKey)).as(recordKey).isEqualTo(row(schema, values));
  }

  @Test
  void ordinaryKeysAreSpeltAndPlacedAsHudiDoesIt() {
    Schema schema = text("a", "b");
    for (int i = 0; i < 20; i++) {
      String hudis = "a:x" + i + ",b:y";
      assertThat(keys(schema).place(row(schema, "x" + i, "y")))
          .isEqualTo(new RecordKeys.Place(hudis, BucketIdentifier.getBucketId(hudis, "a,b", 7)));
    }
  }
}
