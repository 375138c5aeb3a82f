package io.hudijoin.source.mysql.values;

import static io.hudijoin.source.mysql.binlog.ScriptedBinlog.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.hudijoin.error.Cause;
import io.hudijoin.source.mysql.binlog.ScriptedBinlog;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Cells as MySQL 8.4 logged them, each with the text that it printed for the value. A row of a
 * table has the column's type, its entry in the table map, the cell and that text.
 */
class RowImagesTest {
  /** What MySQL 8.4 answers to {@link JsonText#PROBE}. */
  private static final String PROBED =
      "[1.0, \"\\u001f\","
          + " \"base64:type15:ICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAg\\n"
          + "IA==\"]";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          TINYINT | 01 | 80 | -128
          TINYINT UNSIGNED | 01 | ff | 255
          SMALLINT UNSIGNED | 02 | ffff | 65535
          MEDIUMINT | 09 | 000080 | -8388608
          MEDIUMINT UNSIGNED | 09 | ffffff | 16777215
          INT | 03 | ffffffff | -1
          INT UNSIGNED | 03 | ffffffff | 4294967295
          BIGINT | 08 | 0000000000000080 | -9223372036854775808
          BIGINT UNSIGNED | 08 | ffffffffffffffff | 18446744073709551615
          DECIMAL(6,2) ZEROFILL | f60602 | 800132 | 1.50
          DECIMAL(20,10) | f6140a | 76c4653600fffffffffe | -9999999999.0000000001
          DECIMAL(20,10) | f6140a | 80000000000000000000 | 0.0000000000
          FLOAT | 0404 | cdcccc3d | 0.10000000149011612
          FLOAT | 0404 | ffff7f4b | 1.6777215E7
          DOUBLE | 0508 | 343333333333d33f | 0.30000000000000004
          BIT(1) | 100100 | 01 | 1
          BIT(17) | 100102 | 000102 | 000102
          BIT(64) | 100008 | 0000000000000001 | 0000000000000001
          """)
  void numbers(String type, String column, String cell, String printed) {
    assertThat(table(type).insert("t", column, cell)).isEqualTo(printed);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          CHAR(9) | fefe24 | 0161 | a
          CHAR(99) | feee8c | 0300e5908d | 名
          VARCHAR(9) | 0f2400 | 0561f09f9880 | a😀
          VARCHAR(99) | 0f8c01 | 0200c3a9 | é
          MEDIUMTEXT | fc03 | 0200006974 | it
          BINARY(4) | fefe04 | 03610020 | 61002000
          VARBINARY(4) | 0f0400 | 02ff00 | ff00
          BLOB | fc02 | 010000 | 00
          ENUM('b','a,c') | fef701 | 02 | a,c
          ENUM('b','a,c') | fef701 | 00 | ~~
          SET('b','a','c') | fef801 | 05 | b,c
          SET('b','a','c') | fef801 | 00 | ~~
          """)
  void textAndBytes(String type, String column, String cell, String printed) {
    assertThat(table(type).insert("t", column, cell)).isEqualTo(printed);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          YEAR | 0d | 00 | 0
          YEAR | 0d | 01 | 1901
          YEAR | 0d | ff | 2155
          DATE | 0a | 000000 | 0000-00-00
          DATE | 0a | 210200 | 0001-01-01
          DATE | 0a | 0ad40f | 2026-00-10
          DATE | 0a | 9f1f4e | 9999-12-31
          TIME | 1300 | b46efb | 838:59:59.000000
          TIME | 1300 | 4b9105 | -838:59:59.000000
          TIME | 1300 | 7ff880 | -00:30:00.000000
          TIME | 1300 | 7fffff | -00:00:01.000000
          TIME(1) | 1301 | 7fffffce | -00:00:00.500000
          TIME(2) | 1302 | 7e81049d | -23:59:59.990000
          TIME(2) | 1302 | 81800001 | 24:00:00.010000
          TIME(4) | 1304 | 7f3ffefffb | -12:00:01.000500
          TIME(6) | 1306 | 7fffffffffff | -00:00:00.000001
          TIME(6) | 1306 | 7ff104f0bdc1 | -00:59:59.999999
          DATETIME | 1200 | 8000000000 | 0000-00-00 00:00:00.000000
          DATETIME | 1200 | 941814c000 | 1582-10-10 12:00:00.000000
          DATETIME | 1200 | fef3ff7efb | 9999-12-31 23:59:59.000000
          DATETIME(1) | 1201 | 99027f7efb28 | 1969-12-31 23:59:59.400000
          DATETIME(3) | 1203 | 80e0820000000a | 0069-01-01 00:00:00.001000
          DATETIME(6) | 1206 | 99b9502780000006 | 2026-03-08 02:30:00.000006
          TIMESTAMP | 1100 | 00000000 | 0000-00-00 00:00:00.000000
          TIMESTAMP | 1100 | 00000001 | 1970-01-01 00:00:01.000000
          TIMESTAMP | 1100 | 7fffffff | 2038-01-19 03:14:07.000000
          TIMESTAMP(2) | 1102 | 6ae6ce5807 | 2026-11-01 05:30:00.070000
          TIMESTAMP(5) | 1105 | 69ad1e7001e23a | 2026-03-08 07:00:00.123450
          """)
  void datesAndTimes(String type, String column, String cell, String printed) {
    assertThat(table(type).insert("t", column, cell)).isEqualTo(printed);
  }

  /** No server that the tests can start writes these, so they are worked out from the format. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          TIME | 0b | 48f4ff | -000:30:00
          TIME | 0b | a7f57f | 838:59:59
          DATETIME | 0c | 455049ada0000000 | 0069-01-02 03:04:05
          TIMESTAMP | 07 | 01000000 | 1970-01-01 00:00:01.000000
          """)
  void timesOfTablesFromBeforeMySql564(String type, String column, String cell, String printed) {
    assertThat(table(type).insert("t", column, cell)).isEqualTo(printed);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          020000000400 | null
          020000000401 | true
          020000000c00 | ""
          050000000000000400 | {}
          050000000200000400 | []
          0300000005ffff | -1
          050000000700000100 | 65536
          090000000affffffffffffffff | 18446744073709551615
          090000000b000000000000f03f | 1.0
          090000000b0000000000000080 | -0.0
          090000000b0000901ec4bcd642 | 100000000000000.0
          090000000b00003426f56b0c43 | 1e15
          090000000b1656e79eaf03d23c | 0.000000000000001
          090000000bbc89d897b2d29c3c | 1e-16
          090000000b0100000000000000 | 5e-324
          090000000bf64ae1c7022dc544 | 2e23
          090000000b02eb2af2548b1143 | 1234567890123456.5
          2400000000020023001200010013000200021500071f0062616102000a00050100040200ff7fffff | {"b": [1, false], "aa": -32769}
          1200000002010011000c07000900080a1f222f5cc3a9 | ["\\u0000\\b\\n\\u001f\\"/\\\\é"]
          1700000002020016000f0a000f1000f60403028132f60403027ffe | [1.50, -0.01]
          1200000002010011000f07000a080000000000c4b819 | ["2026-01-02"]
          1200000002010011000f07000b08c063ff7c3ffbffff | ["-76:02:03.040000"]
          1200000002010011000f07000c080600000531c4b819 | ["2026-01-02 03:04:05.000006"]
          0c0000000201000b000f07000f0200ff | ["base64:type15:AP8="]
          """)
  void json(String cell, String printed) {
    ScriptedBinlog binlog = table("JSON");
    binlog.server.answers.put(JsonText.PROBE, PROBED);
    assertThat(binlog.insert("t", "f504", cell)).isEqualTo(printed);
  }

  @Test
  void jsonIsSpeltAsTheServerAnswersTheProbe() {
    byte[] one = HexFormat.of().parseHex("0b000000000000f03f");
    assertThat(new JsonText(PROBED).print(one)).isEqualTo("1.0");
    assertThat(new JsonText(PROBED.replace("1.0", "1")).print(one)).isEqualTo("1");
  }

  @Test
  void aLabelThatTheCatalogGarblesIsTakenFromARow() {
    ScriptedBinlog binlog = table("ENUM('a', '?')");
    binlog.server.answers.put("AS UNSIGNED) = 2", "😀");
    assertThat(binlog.insert("t", "fef701", "02")).isEqualTo("😀");
  }

  @Test
  void aLabelThatTheColumnLacksIsABadRow() {
    assertRefused(
        () -> table("ENUM('a')").insert("t", "fef701", "02"),
        Cause.BAD_ROW,
        "value of v in shop.t",
        "shop.t");
  }

  private static ScriptedBinlog table(String type) {
    return ScriptedBinlog.of("(id INT PRIMARY KEY, v " + type + ")");
  }
}
