package io.hudijoin.hudi.rows;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudijoin.hudi.TableClient;
import io.hudijoin.hudi.TableCreator;
import io.hudijoin.hudi.TableInfo;
import io.hudijoin.hudi.TableLayout;
import io.hudijoin.hudi.TestTable;
import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import io.hudijoin.row.Rows;
import io.hudijoin.row.Schema;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.avro.generic.GenericRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.hudi.common.config.TypedProperties;
import org.apache.hudi.common.model.HoodieKey;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.keygen.constant.KeyGeneratorType;
import org.apache.hudi.keygen.factory.HoodieAvroKeyGeneratorFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyGeneratorsTest {
  private static final List<Column> COLUMNS =
      List.of(
          Column.of("id", Kind.INT), Column.of("loc", Kind.STRING), Column.of("day", Kind.DATE));
  private static final RowData ROW =
      new Rows(COLUMNS).row(new Object[] {7, StringData.fromString("a/b"), 19782}, false);

  @ParameterizedTest
  @CsvSource({"id, ''", "id day, ''", "id, loc", "id, loc day", "id day, loc", "id loc, loc day"})
  void theDeclaredGeneratorGivesOurKeyAndFolder(String key, String partitions, @TempDir Path folder)
      throws IOException {
    Schema schema = new Schema(COLUMNS, names(key));
    TableLayout layout = new TableLayout(false, names(partitions));
    TableInfo table = new TestTable(folder, 0, layout, schema).spec().info();

    HoodieTableConfig declared = TableClient.meta(folder.toString()).getTableConfig();
    TypedProperties options = TypedProperties.copy(declared.getProps());
    options.put(
        "hoodie.datasource.write.keygenerator.type",
        KeyGeneratorType.fromClassName(declared.getKeyGeneratorClassName()).name());
    options.put("hoodie.datasource.write.recordkey.field", declared.getRecordKeyFieldProp());
    options.put(
        "hoodie.datasource.write.partitionpath.field",
        Stream.of(declared.getPartitionFields().orElse(new String[0]))
            .map(name -> name + ":SIMPLE")
            .collect(Collectors.joining(",")));

    GenericRecord record = (GenericRecord) new AvroRows(schema).toAvro(ROW);
    assertThat(HoodieAvroKeyGeneratorFactory.createKeyGenerator(options).getKey(record))
        .isEqualTo(
            new HoodieKey(
                new RecordKeys(table).place(ROW).recordKey(), new Partitions(table).of(ROW)));
  }

  @Test
  void aStoredTableGetsTheRightGeneratorAndKeepsItsRows(@TempDir Path folder) throws Exception {
    TableLayout layout = new TableLayout(false, List.of("loc", "day"));
    TestTable table = new TestTable(folder, 0, layout, new Schema(COLUMNS, List.of("id")));
    table.commit(ROW);
    Path file = folder.resolve(".hoodie/hoodie.properties");
    List<String> today = withoutComments(file);
    Files.writeString(
        file,
        Files.readString(file)
            .replace("keygenerator.type=CUSTOM", "keygenerator.type=COMPLEX_AVRO")
            .replaceAll(".*keygenerator.class.*\n", ""));
    assertThat(withoutComments(file)).isNotEqualTo(today);

    TableCreator.create(folder.toString(), table.spec().info(), 9);

    assertThat(withoutComments(file)).isEqualTo(today);
    assertThat(table.rows()).containsExactly(ROW);
  }

  private static List<String> withoutComments(Path file) throws IOException {
    return Files.readAllLines(file).stream()
        .filter(line -> !line.startsWith("#"))
        .sorted()
        .toList();
  }

  private static List<String> names(String text) {
    return text.isEmpty() ? List.of() : List.of(text.split(" "));
  }
}
