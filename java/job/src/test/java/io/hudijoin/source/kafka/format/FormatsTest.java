package io.hudijoin.source.kafka.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.source.kafka.Topic;
import java.nio.charset.Charset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Records as producers write them, in the notation of {@link Topic}. */
class FormatsTest {
  private static final String PEOPLE = "id INT, name STRING, age INT";
  private static final String TYPED =
      "id INT, price DECIMAL(6, 2), born DATE, seen TIMESTAMP(3), at_utc TIMESTAMP_LTZ, ok BOOLEAN";
  private static final String TEXTS =
      "'price':'12.34','born':'2024-02-29','seen':'2024-02-29 12:30:01.5',"
          + "'at_utc':'2024-02-29T20:30:01.5+08:00','ok':'1'";
  private static final String ENCODED =
      "'price':'BNI=','born':19782,'seen':1709209801500,"
          + "'at_utc':'2024-02-29T20:30:01.5+08:00','ok':'1'";
  private static final String RIGHT =
      " 12.34 2024-02-29 2024-02-29T12:30:01.500 2024-02-29T12:30:01.500 true";

  /** A record, and the row or the cause that it gives. Both may hold Java's escapes. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          1,plain,30                       | 1 plain 30
          2,crlf,30\\r\\n                  | 2 crlf 30
          3,'a ''b'', c\\r\\nd','30'\\n    | 3 a "b", c\\r\\nd 30
          ~\uFEFF4,张三 😀, 30 ~            | 4 张三 😀 30
          5,,                              | 5  null
          6, spaced ,3e1                   | 6  spaced  30
          id,name,age                      | !'id' in the column id
          7;semicolons;30                  | !is not CSV
          7,too,many,30                    | !is not CSV
          7,a,1\\n8,b,2                    | !several lines
          7,a,1\\r8,b,2                    | !several lines
          7,'open,1                        | !is not CSV
          7,half,1.5                       | !'1.5' in the column age
          7,big,2147483648                 | !in the column age
          ,keyless,1                       | !no value in the key column id
          ~~                               | !is empty
          """)
  void csv(String record, String expected) {
    new Topic("csv", PEOPLE).send(record.translateEscapes()).is(expected.translateEscapes());
  }

  @ParameterizedTest
  @CsvSource({"windows-1252", "UTF-16"})
  void textThatIsNotUtf8(String charset) {
    new Topic("csv", PEOPLE)
        .bytes(null, "7,José,30".getBytes(Charset.forName(charset)))
        .is("!UTF-8");
  }

  @Test
  void csvWithTabsAndANullLiteral() {
    new Topic("csv", PEOPLE, "field-delimiter=\\t", "null-literal=\\N")
        .send("1\ta,b\t\\N", "2\t\\N\t3", "3\tend\t")
        .is("1 a,b null; 2 null 3; 3 end null");
  }

  @Test
  void json() {
    new Topic("json", TYPED).send("{'id':1,'unused':[1]," + TEXTS + "}").is("1" + RIGHT);
    new Topic("json", TYPED)
        .send("\uFEFF{'id': '2', 'price': 12.335, 'ok': false}\r\n")
        .is("2 12.34 null null null false");
    new Topic("json", PEOPLE).send("[{'id':3},{'id':4,'age':null}]").is("3 null null; 4 null null");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          json | {'id':5} {'id':6}             | several JSON values
          json | {'id':5,'id':6}               | Duplicate field
          json | {'id':5                       | is not JSON
          json | 5                             | is not JSON
          json | {'id':5,'price':10000}        | in the column price
          json | {'id':5,'price':1e999999999}  | in the column price
          json | {'id':5,'ok':'yes'}           | 'yes' in the column ok
          json | {'id':5,'born':'2023-02-29'}  | in the column born
          json | [{'id':5},{'id':null}]        | no value in the key
          debezium-json | {'op':'t'}           | truncate
          debezium-json | {'op':'d'}           | no before image
          debezium-json | {'id':6}             | no Debezium change event
          debezium-json | {'op':'c','after':{'id':6,'price':'1234'}}          | decimal.handling.mode
          debezium-json | {'op':'c','after':{'id':6,'at_utc':1709209801500}}  | milliseconds or microseconds
          debezium-json | {'op':'c','after':{'id':6,'seen':1709209801500000}} | in the column seen
          """)
  void aBadRecordGivesNoRow(String format, String record, String cause) {
    new Topic(format, TYPED).send(record).is("!" + cause);
  }

  @Test
  void debezium() {
    String schema =
        "{'fields':[{'field':'after','fields':["
            + "{'field':'price','name':'connect.data.Decimal','parameters':{'scale':'3'}},"
            + "{'field':'seen','name':'io.debezium.time.MicroTimestamp'}]}]}";
    String finer = ENCODED.replace("BNI=", "MDQ=").replace("1500", "1500000");
    new Topic("debezium-json", TYPED)
        .send(
            "{'op':'r','after':{'id':1," + ENCODED + "}}",
            "{'op':'c','after':{'id':2}}",
            "{'op':'u','after':{'id':2," + TEXTS + "}}",
            "{'schema':" + schema + ",'payload':{'op':'c','after':{'id':9," + finer + "}}}",
            "{'op':'c','after':{'id':3}}",
            "{'op':'d','before':{'id':3}}",
            "{'ddl':'ALTER TABLE t ADD c INT'}",
            "{'op':'c','after':{'id':4}}",
            "{'op':'u','before':{'id':4},'after':{'id':5," + ENCODED + "}}")
        .is("1%1$s; 2%1$s; 5%1$s; 9%1$s".formatted(RIGHT));
  }

  @Test
  void canal() {
    String message = "{'database':'shop','table':'people','type':'%s','data':[%s],'old':[%s]}";
    new Topic("canal-json", PEOPLE, "table.include=people")
        .send(
            message.formatted("INSERT", "{'id':'1','name':'a'},{'id':'2'},{'id':'3'}", ""),
            message.formatted(
                "UPDATE",
                "{'id':'1','name':null},{'id':'7','name':'a'}",
                "{'name':'a'},{'id':'2'}"),
            message.formatted("DELETE", "{'id':'3'}", ""),
            message.replace("people", "other").formatted("INSERT", "{'id':'8'}", ""),
            "{'id':1}")
        .is("1 null null; 7 a null !no Canal message");
  }

  @Test
  void versionsGoByTheirOrderColumn() {
    String upsert = "{'op':'c','after':{'id':%d,'version':%d}}";
    String delete = "{'op':'d','before':{'id':%d,'version':%d}}";
    new Topic("debezium-json", "id INT, version INT", "order_by=version")
        .send(upsert.formatted(1, 2), delete.formatted(1, 1))
        .send(delete.formatted(2, 5), upsert.formatted(2, 4))
        .send(upsert.formatted(3, 10), upsert.formatted(3, 9))
        .send(upsert.formatted(4, 1), delete.formatted(4, 1))
        .send(upsert.formatted(6, 7), delete.formatted(6, null))
        .send(upsert.formatted(5, null))
        .is("1 2; 3 10 !no value in the order_by column version");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          id STRING, age              | key=id                   | schema that Flink SQL does not accept
          id STRING, tags ARRAY<INT>  | key=id                   | declare it STRING
          id STRING                   | key=uuid                 | column uuid, which is not in its schema
          id STRING                   | field-delimiter=;;       | give one character
          id STRING                   | ignore-parse-errors=true | rejects=
          id STRING                   | delimiter=;              | field-delimiter
          """)
  void refusals(String schema, String option, String words) {
    Refusal refusal = assertThrows(Refusal.class, () -> new Topic("csv", schema, option));
    assertThat(refusal).hasMessageContaining(words);
    assertThat(refusal.cause()).isEqualTo(Cause.INVALID_JOB);
  }
}
