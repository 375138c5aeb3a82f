package io.hudijoin.source.kafka.format;

import io.hudijoin.source.kafka.Topic;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonTreeTest {
  /** The declared type, and a value that must come out as it went in. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          STRING | {"a":[0.1234567890123456789012345,2.50,1e400,-0],"b":{"c":12345678901234567890.10}}
          STRING | [123456789012345678901234567890,1E-7,"1.0",null,true]
          STRING | 0.1234567890123456789012345
          STRING | 123456789012345678901234567890
          STRING | 1.50e+3
          DECIMAL(38,18) | 12345678901234567890.123456789012345678
          DECIMAL(38,0) | 99999999999999999999999999999999999999
          BIGINT | 9007199254740993
          """)
  void everyDigitIsKept(String type, String value) {
    String row = "{'id':1,'v':" + value + "}";
    String schema = "id INT, v " + type;
    new Topic("json", schema).send(row).is("1 " + value);
    new Topic("debezium-json", schema).send("{'op':'c','after':" + row + "}").is("1 " + value);
    new Topic("canal-json", schema).send("{'type':'INSERT','data':[" + row + "]}").is("1 " + value);
  }

  @Test
  void aRowIsAnObjectWhoseFieldsMayBeRequired() {
    new Topic("json", "id INT, v INT").send("{'id':1}", "[]", "[7]").is("1 null !an object");
    new Topic("json", "id INT, v INT", "fail-on-missing-field=true")
        .send("{'id':1,'v':null}", "{'id':2}")
        .is("1 null !no field v");
  }
}
