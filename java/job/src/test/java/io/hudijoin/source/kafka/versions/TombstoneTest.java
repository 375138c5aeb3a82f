package io.hudijoin.source.kafka.versions;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.hudijoin.error.Refusal;
import io.hudijoin.source.kafka.Topic;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TombstoneTest {
  private static final String COLUMNS = "id STRING, v INT";
  private static final String INSERT = "{'op':'c','after':{'id':'a','v':5}}";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      value = {
        "csv | a,5",
        "json | {'id':'a','v':5}",
        "debezium-json | " + INSERT,
        "canal-json | {'type':'INSERT','data':[{'id':'a','v':'5'}]}"
      })
  void deletesTheRowThatItsKeyNames(String format, String value) {
    for (String key :
        new String[] {"a", "'a'", "{ 'id':'a'}", "{'schema':{},'payload':{'id':'a','shard':1}}"}) {
      new Topic(format, COLUMNS).keyed(key, value).keyed(key, null).is("");
      new Topic(format, COLUMNS, "order_by=v").send(value).keyed(key, null).is("");
      new Topic(format, COLUMNS, "order_by=v").send(value).keyed(key, null).send(value).is("a 5");
    }
    new Topic(format, COLUMNS).keyed("a", value).keyed("b", null).is("a 5");
    for (String key : new String[] {"user-a", "{'uuid':'a'}", "\0\1"}) {
      new Topic(format, COLUMNS)
          .keyed(key, value)
          .restored()
          .keyed(key, null)
          .is("a 5 !is a tombstone, and does not name a row");
    }
  }

  @Test
  void aKeyThatIsAnotherColumnDeletesNothing() {
    new Topic("csv", "id INT, customer INT")
        .keyed("2", "1,2")
        .keyed("2", "2,2")
        .keyed("2", null)
        .is("1 2; 2 2 !earlier records had keys other than");
  }

  @Test
  void aLateVersionDoesNotBringTheRowBack() {
    new Topic("csv", COLUMNS, "order_by=v").send("a,5").keyed("a", null).send("a,4").is("");
  }

  @Test
  void oneThatSaysNothingNewIsSkippedInAChangeLog() {
    String delete = "{'op':'d','before':{'id':'a','v':5}}";
    new Topic("csv", COLUMNS).keyed(null, null).is("!it has no key");
    new Topic("debezium-json", COLUMNS).send(INSERT).keyed(null, null).is("a 5");
    Topic topic = new Topic("debezium-json", COLUMNS).keyed("Struct{id=a}", INSERT);
    topic.keyed("Struct{id=a}", delete).restored().keyed("Struct{id=a}", null).is("");
    topic.keyed("Struct{id=a}", INSERT).keyed("Struct{id=a}", null).is("a 5 !tombstone");
  }

  @Test
  void keysWithOneHashCodeAreToldApart() {
    new Topic("debezium-json", COLUMNS)
        .keyed("Aa", "{'op':'c','after':{'id':'Aa','v':5}}")
        .keyed("BB", "{'op':'d','before':{'id':'BB','v':5}}")
        .keyed("Aa", null)
        .is("");
  }

  @Test
  void keysOfSeveralColumnsAndOfEncodedValues() {
    new Topic("csv", COLUMNS, "key=v,id", "field-delimiter=;")
        .send("a;5")
        .keyed("5;a", null)
        .is("");
    String key =
        "{'schema':{'fields':[{'field':'id','name':'o.Decimal','parameters':{'scale':'1'}}]},"
            + "'payload':{'id':'BNI='}}";
    new Topic("debezium-json", "id DECIMAL(9,2)")
        .send("{'op':'c','after':{'id':123.4}}")
        .keyed(key, "{'schema':null,'payload':null}")
        .is("");
  }

  @Test
  void declaredKeys() {
    String except = "value.fields-include=EXCEPT_KEY";
    new Topic("json", "k_id INT, id INT", "key.format=json", "key.fields-prefix=k_", except)
        .keyed("{'id':1}", "{'id':7}")
        .keyed("{'id':2}", "{'id':8}")
        .keyed("{'id':1}", null)
        .keyed(null, "{'id':9}")
        .is("2 8 !has no key");
    new Topic(
            "csv",
            "a INT, v INT, b INT",
            "key=b,a",
            "key.format=csv",
            "key.csv.field-delimiter=;",
            except)
        .keyed("1;2", "3")
        .is("2 3 1");
    new Topic("csv", "id INT, v INT", "key.format=raw", except)
        .raw(new byte[] {0, 0, 1, 2}, "3")
        .raw(new byte[] {-1, -1, -1, -1}, "4")
        .raw(new byte[] {0, 0, 1, 2}, null)
        .keyed("7", "5")
        .is("-1 4 !1 bytes in place of 4");
    new Topic("csv", COLUMNS, "key.format=raw", except).keyed("'a'", "1").is("\"a\" 1");
  }

  @ParameterizedTest
  @CsvSource({
    "value.fields-include=EXCEPT_KEY, give a key.format",
    "key.format=avro, 'csv, json, raw'",
    "key.fields=name, columns of the schema",
    "key.csv.null-literal=x, use the options of csv"
  })
  void refusals(String option, String words) {
    Refusal refusal = assertThrows(Refusal.class, () -> new Topic("csv", COLUMNS, option));
    assertTrue(refusal.getMessage().contains(words), refusal.getMessage());
  }
}
