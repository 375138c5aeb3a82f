package io.hudijoin.source.kafka.format;

import io.hudijoin.source.kafka.Topic;
import java.io.IOException;
import java.util.Objects;
import org.apache.flink.table.data.StringData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DebeziumTest {
  private static final String GONE = "'__debezium_unavailable_value'";
  private static final String GONE_BYTES = "'X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ=='";
  private static final String NOTES = "id INT, v INT, body STRING";

  /** The declared type, the field's schema or an option, the value as sent, and what it means. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          DECIMAL(9,0) | | 1234 | 1234
          DECIMAL(9,0) | decimal.handling.mode=precise | 1234 | 1234
          DECIMAL(9,0) | 'name':'o.Decimal','parameters':{'scale':'0'} | 1234 | 1234
          DECIMAL(22,2) | | 12345678901234567890.12 | 12345678901234567890.12
          DECIMAL(9,2) | decimal.handling.mode=double | 1.5E3 | 1500.00
          DECIMAL(9,2) | | 'BNI=' | 12.34
          DECIMAL(9,2) | | '+y4=' | -12.34
          DECIMAL(9,2) | | '1234' | !decimal.handling.mode
          DECIMAL(9,2) | decimal.handling.mode=string | '1234' | 1234.00
          DECIMAL(9,2) | decimal.handling.mode=precise | '1234' | -26588.24
          DECIMAL(9,2) | 'type':'string' | '1234' | 1234.00
          DECIMAL(9,2) | 'name':'o.Decimal','parameters':{'scale':'1'} | 'BNI=' | 123.40
          DECIMAL(9,2) | | {'scale':1,'value':'BNI='} | 123.40
          DECIMAL(9,2) | | {'scale':999999999,'value':'BNI='} | !in the column v
          DECIMAL(38,2) | | 'Infinity' | !in the column v
          DOUBLE | | 'NEGATIVE_INFINITY' | -Infinity
          DOUBLE | 'name':'o.Decimal','parameters':{'scale':'2'} | 'BNI=' | 12.34
          BIGINT | 'name':'o.Decimal','parameters':{'scale':'0'} | 'BNI=' | 1234
          DECIMAL(20,0) | 'parameters':{'__debezium.source.column.type':'BIGINT UNSIGNED'} | -1 | 18446744073709551615
          INT | 'name':'io.debezium.data.Bits' | 'AQI=' | 513
          BYTES | | 'AP8=' | x00ff
          BYTES | | '' | x
          BYTES | | '-_8=' | xfbff
          BYTES | | 'deadbeef' | !binary.handling.mode
          BYTES | 'type':'string' | '00ff' | !binary.handling.mode
          BYTES | 'type':'bytes' | 'deadbeef' | x75e69d6de79f
          BYTES | binary.handling.mode=hex | '00ff' | x00ff
          STRING | | {'a':[1,2.50,null]} | {"a":[1,2.50,null]}
          DATE | | -1 | 1969-12-31
          DATE | | '2024-02-29Z' | 2024-02-29
          DATE | 'name':'io.debezium.time.Timestamp' | 86400000 | 1970-01-02
          DATE | 'name':'io.debezium.time.Timestamp' | 1000 | !in the column v
          TIMESTAMP(3) | 'name':'io.debezium.time.Date' | 19782 | 2024-02-29T00:00
          TIMESTAMP(3) | | 1709209801500 | 2024-02-29T12:30:01.500
          TIMESTAMP(6) | | 1709209801500001 | 2024-02-29T12:30:01.500001
          TIMESTAMP(6) | | 1709209801500 | !time.precision.mode
          TIMESTAMP(6) | | 1709209801500001000 | !in the column v
          TIMESTAMP(6) | time.precision.mode=connect | 1709209801500 | 2024-02-29T12:30:01.500
          TIMESTAMP(6) | time.precision.mode=adaptive | -1 | 1969-12-31T23:59:59.999999
          TIMESTAMP(3) | time.precision.mode=microseconds | 1000000 | 1970-01-01T00:00:01
          TIMESTAMP(6) | time.precision.mode=nanoseconds | 1000 | 1970-01-01T00:00:00.000001
          TIMESTAMP(3) | 'name':'io.debezium.time.NanoTimestamp' | 1000000 | 1970-01-01T00:00:00.001
          TIMESTAMP(6) | 'name':'o.a.k.connect.data.Timestamp' | 1000 | 1970-01-01T00:00:01
          TIMESTAMP(3) | 'name':'io.debezium.time.MicroTime' | 1000 | !Debezium's MicroTime
          TIMESTAMP(3) | 'type':'int32' | 1709209801 | !in the column v
          TIMESTAMP_LTZ | | '2024-02-29T20:30:01+08:00' | 2024-02-29T12:30:01
          TIME(3) | | 45296789 | PT12H34M56.789S
          TIME(3) | | 45296789000 | PT12H34M56.789S
          TIME(3) | | 45296000 | !time.precision.mode
          TIME(6) | | 45296789 | !time.precision.mode
          TIME(0) | | 45296000 | PT12H34M56S
          TIME(0) | | 0 | PT0S
          TIME(0) | | -1800000000 | PT-30M
          TIME(6) | | 45296789000000 | !time.precision.mode
          TIME(7) | | 45296789000000 | PT12H34M56.789S
          TIME(3) | time.precision.mode=adaptive | 45296000 | PT12H34M56S
          TIME(3) | time.precision.mode=adaptive_time_microseconds | 45296000 | PT45.296S
          TIME(6) | time.precision.mode=connect | 45296000 | PT12H34M56S
          TIME(6) | 'name':'io.debezium.time.Time' | 45296000 | PT12H34M56S
          TIME(3) | 'name':'io.debezium.time.MicroTime' | 45296000 | PT45.296S
          TIME(3) | 'name':'io.debezium.time.NanoTime' | 45296000 | PT0.045296S
          TIME(3) | 'name':'io.debezium.time.Date' | 1 | !Debezium's Date
          TIME(3) | | '10:15:30+01:00' | PT9H15M30S
          """)
  void values(String type, String given, String value, String expected) {
    String how = Objects.requireNonNullElse(given, "");
    String event = event("c", null, "{'id':1,'v':" + value + "}");
    String[] options = how.contains(".mode=") ? new String[] {how} : new String[0];
    new Topic("debezium-json", "id INT, v " + type, options)
        .send(how.startsWith("'") ? described(how, event) : event)
        .is(expected.startsWith("!") ? expected : "1 " + expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      value = {
        "STRING | 'old' | " + GONE + " | old",
        "STRING | null | " + GONE + " | null",
        "BYTES | 'AP8=' | " + GONE_BYTES + " | x00ff",
        "STRING | 'AP8=' | " + GONE_BYTES + " | AP8=",
        "DECIMAL(4,1) | 1.5 | " + GONE + " | 1.5",
        "STRING | [1] | [" + GONE + "] | [1]",
        "STRING | [1] | [" + GONE_BYTES + "] | [1]",
        "STRING | [1] | {" + GONE + ":" + GONE + "} | [1]",
        "STRING | [1] |"
            + " [95,95,100,101,98,101,122,105,117,109,95,117,110,97,118,97,105,108,97,98,108,101,95,118,97,108,117,101]"
            + " | [1]",
        "STRING | [1] | ['b68a35a7-17ad-35b3-af2a-ae46edb4545a'] | [1]",
        "STRING | [1] | {'wkb':'AQEAACDmEAAAAAAA/IPXl8EAAAD8g9eXwQ==','srid':4326} | [1]"
      })
  void aPlaceholderKeepsTheOldValue(String type, String old, String placeholder, String expected) {
    new Topic("debezium-json", "id INT, v INT, body " + type)
        .send(note("r", 1, old), note("u", 2, placeholder), note("u", 3, placeholder))
        .is("1 3 " + expected);
  }

  @Test
  void aPlaceholderIsNeverStored() throws IOException {
    notes().send(note("u", 1, GONE)).is("!placeholder in the column body");
    notes().send(note("c", 1, "'a'"), delete("1", "'a'"), note("c", 2, GONE)).is("!placeholder");
    notes().send(event("u", "{'id':1,'body':'a'}", "{'id':1,'body':" + GONE + "}")).is("1 null a");
    notes()
        .send(event("u", "{'id':1,'body':''}", "{'id':1,'body':" + GONE + "}"))
        .is("!placeholder");
    notes("unavailable.value.placeholder=hex:3f3f")
        .send(note("c", 1, "'a'"), note("u", 2, "'??'"))
        .is("1 2 a");
    notes().adopt(1, 1, StringData.fromString("a")).send(note("u", 2, GONE)).is("1 2 a");
    notes()
        .adopt(1, 1, StringData.fromString("__debezium_unavailable_value"))
        .send(note("u", 2, GONE), note("u", 3, "'b'"))
        .is("1 3 b !placeholder");
  }

  @Test
  void aPlaceholderStandsForTheValueOfTheVersionBeforeIt() {
    String[] versions = {note("u", 5, "'five'"), note("u", 7, GONE), note("u", 2, "'two'")};
    notes("order_by=v").send(versions).is("1 7 five");
    notes("order_by=v").send(versions).send(note("u", 6, "'six'")).is("1 7 six");
    notes("order_by=v").send(versions).send(note("u", 6, GONE)).is("1 7 five");
  }

  @Test
  void aDeleteThatHoldsOnlyTheKeyIsNeverLate() {
    String postgres =
        delete("1", "''").replace("{'op'", "{'source':{'connector':'postgresql'},'op'");
    for (String delete :
        new String[] {
          event("d", "{'id':1}", null),
          delete("null", "null"),
          delete("0", "''"),
          described("'default':1", delete("1", "'new'")),
          postgres
        }) {
      notes("order_by=v").send(note("c", 5, "'a'"), delete).is("");
      notes("order_by=v").send(note("c", 5, "'a'"), delete, note("u", 4, "'late'")).is("");
      notes("order_by=v").send(note("c", 5, "'a'"), delete, note("u", 6, "'b'")).is("1 6 b");
      notes("order_by=v").send(note("c", 5, "'a'"), delete, note("c", 1, "'new'")).is("1 1 new");
    }
    notes("order_by=v").send(note("c", 5, "'a'"), delete("4", "'a'")).is("1 5 a");
    for (String zero : new String[] {"0", "'1970-01-01T00:00:00.000000Z'"}) {
      new Topic("debezium-json", "id INT, v TIMESTAMP(3), body STRING", "order_by=v")
          .send(note("c", 5, "'a'"), delete(zero, "''"))
          .is("");
    }
  }

  @Test
  void aLateDeleteOfAWholeRowIsDroppedWithItsTombstone() {
    String from = "{'source':{'connector':'%s'},'op'";
    for (String late :
        new String[] {
          delete("4", "'a'"),
          delete("0", "''").replace("{'op'", from.formatted("mysql")),
          described(
              "'type':'int32'", delete("4", "null").replace("{'op'", from.formatted("postgresql")))
        }) {
      Topic topic = notes("order_by=v").keyed("{'id':1}", note("c", 5, "'a'"));
      topic.keyed("{'id':1}", late).restored().keyed("{'id':1}", null).is("1 5 a");
    }
  }

  @Test
  void betweenPartitionsItGoesByTime() {
    String delete = event("d", "{'id':1}", null);
    notes("order_by=v").at(1, 20).send(delete).at(0, 10).send(note("c", 5, "'a'")).is("");
    notes("order_by=v").at(0, 30).send(note("c", 5, "'a'")).at(1, 20).send(delete).is("1 5 a");
    notes("order_by=v").at(1, 20).send(delete).at(0, 30).send(note("u", 5, "'a'")).is("1 5 a");
  }

  @Test
  void aDeleteMustNameItsRow() {
    notes().send(note("c", 1, "'a'")).keyed("{'id':1}", event("d", null, null)).is("");
    notes("key=body")
        .send(note("c", 1, "'a'"))
        .keyed("{'id':1}", delete("0", "''"))
        .is("1 1 a !no before image with the key");
    notes()
        .send(event("c", null, "{'id':0}"))
        .keyed("{'id':0}", event("d", "{'id':0}", null))
        .is("");
  }

  @Test
  void statements() {
    notes().send("{'ddl':'ALTER TABLE t ADD c INT'}", "{'op':'m'}").is("");
    notes().send("{'ddl':'DROP TABLE t','source':{'snapshot':'true'}}").is("");
    notes().send("{'ddl':'ALTER TABLE t DROP PARTITION a'}").is("!DROP PARTITION a");
  }

  private static Topic notes(String... settings) {
    return new Topic("debezium-json", NOTES, settings);
  }

  private static String note(String op, int version, String body) {
    return event(op, null, "{'id':1,'v':%d,'body':%s}".formatted(version, body));
  }

  private static String delete(String version, String body) {
    return event("d", "{'id':1,'v':%s,'body':%s}".formatted(version, body), null);
  }

  private static String event(String op, String before, String after) {
    return "{'op':'%s','before':%s,'after':%s}".formatted(op, before, after);
  }

  private static String described(String field, String event) {
    return "{'schema':{'fields':[{'field':'after','fields':[{'field':'v',%s}]}]},'payload':%s}"
        .formatted(field, event);
  }
}
