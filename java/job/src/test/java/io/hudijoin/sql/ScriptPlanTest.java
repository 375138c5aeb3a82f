package io.hudijoin.sql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hudijoin.deployment.Shop;
import io.hudijoin.description.JobDescription.FromMySql;
import io.hudijoin.description.JobDescription.Input;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.expression.FlinkSql;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Planner;
import io.hudijoin.plan.Precedent;
import io.hudijoin.row.Schema;
import io.hudijoin.sql.script.Environment;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the tables of scripts are planned as, and why some cannot be. */
class ScriptPlanTest {
  private static final FlinkSql COMPILER = new FlinkSql();
  private static final String SOURCES =
      """
      CREATE TABLE shop WITH ('connector' = 'mysql-cdc', 'hostname' = 'h', 'username' = 'u',
        'database-name' = 'shop', 'server-time-zone' = '+08:00');
      CREATE TABLE c (id BIGINT PRIMARY KEY NOT ENFORCED, name STRING)
        WITH ('table-name' = 'c') LIKE shop;
      CREATE TABLE o (id INT PRIMARY KEY NOT ENFORCED, cid INT, num INT, rate FLOAT,
        made TIMESTAMP(3), seen TIMESTAMP(3)) WITH ('table-name' = 'o') LIKE shop;
      CREATE TABLE tag (id STRING, cid INT) WITH ('table-name' = 'tag') LIKE shop;
      CREATE TABLE tick (id TIMESTAMP(3)) WITH ('table-name' = 'tick') LIKE shop;
      CREATE VIEW r AS SELECT *, ROW_NUMBER() OVER (PARTITION BY cid ORDER BY made) rn FROM o;
      """;

  @TempDir Path folder;

  /** The key's columns have a star. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          cid     |                          | SELECT cid, SUM(num) s, AVG(num) a FROM o GROUP BY cid | cid* INT, s BIGINT, a DECIMAL
          cid     | s INT, a INT, f FLOAT    | SELECT cid, SUM(num) s, AVG(num) a, SUM(rate) f FROM o GROUP BY cid | cid* INT, s INT, a INT, f FLOAT
          cid     | l ARRAY<BIGINT>          | SELECT cid, array_agg(DISTINCT num ORDER BY num DESC) FILTER (WHERE num > 0) l FROM o GROUP BY cid | cid* INT, l ARRAY
          cid     |                          | SELECT cid, LISTAGG(id, ', ') WITHIN GROUP (ORDER BY id DESC NULLS LAST) FILTER (WHERE id > '') l FROM tag GROUP BY cid | cid* INT, l STRING
          h       | h TIMESTAMP(3)           | SELECT FLOOR(made TO HOUR) h, COUNT(*) n FROM o GROUP BY FLOOR(made TO HOUR) | h* DATETIME, n BIGINT
          k       |                          | SELECT 'all' k, CASE COUNT(*) WHEN 1 THEN 0 ELSE MAX(num) END n FROM o GROUP BY 'all' | k* STRING, n INT
          id      |                          | SELECT c.id, name, COUNT(*) n FROM c JOIN o ON cid = c.id GROUP BY c.id, name | id* BIGINT, name STRING, n BIGINT
          id      |                          | SELECT id, cid FROM r WHERE rn = 1 | id INT, cid* INT
          d       |                          | SELECT CAST(made AS DATE) d, id FROM o QUALIFY ROW_NUMBER() OVER (PARTITION BY CAST(made AS DATE) ORDER BY num NULLS LAST) = 1 | d* DATE, id INT
          id      |                          | SELECT c.id, num FROM c LEFT JOIN r ON cid = c.id WHERE rn = 1 | id* BIGINT, num INT
          k, id   |                          | SELECT 'o' k, id, rate FROM o UNION ALL SELECT 'c', id, NULL FROM c | k* STRING, id* BIGINT, rate FLOAT
          k, id   |                          | SELECT 1 k, id FROM o UNION ALL SELECT 2, id FROM c | _shard* STRING, k INT, id* BIGINT
          k, a, b |                          | SELECT 1 k, id a, '' b FROM o UNION ALL SELECT 2, 0, id FROM tag | _shard* STRING, k INT, a* INT, b* STRING
          cid     |                          | SELECT cid FROM o UNION SELECT cid FROM tag UNION SELECT id FROM c | cid* BIGINT
          cid     |                          | SELECT cid, COUNT(*) n FROM (SELECT o.cid FROM o JOIN tag USING (cid) UNION ALL SELECT num FROM o) GROUP BY cid | cid* INT, n BIGINT
          id      |                          | SELECT id, seen FROM o | id* INT, seen DATETIME
          """)
  void plansTheColumnsAndTheKey(String key, String columns, String query, String expected) {
    Schema schema = plan(key, columns, query).schema();
    assertThat(
            schema.columns().stream()
                .map(it -> it.name() + (schema.key().contains(it.name()) ? "* " : " ") + it.kind())
                .collect(joining(", ")))
        .isEqualTo(expected);
  }

  @Test
  void looksUpGroupsAndFirstRows() {
    String query =
        "SELECT c.id, n, r.num FROM c LEFT JOIN r ON r.cid = c.id AND rn = 1 LEFT JOIN (SELECT"
            + " c.id, name, COUNT(*) n FROM c JOIN o ON c.id = cid GROUP BY name, c.id) g ON g.id ="
            + " c.id";
    assertThat(plan("id", null, query).walk())
        .noneMatch(Node.Pair.class::isInstance)
        .anyMatch(Node.Star.class::isInstance);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          id    |       | SELECT id FROM o UNION ALL SELECT id FROM c | they come from a UNION ALL
          k, id |       | SELECT 1 k, id FROM o UNION ALL SELECT 1, id FROM c | they come from a UNION ALL
          k, id |       | SELECT 'o' k, cid id FROM o UNION ALL SELECT 'c', id FROM c | they come from a UNION ALL
          id    |       | SELECT 'o' k, id FROM o UNION ALL SELECT 'c', id FROM c | they come from a UNION ALL
          id    |       | SELECT cid id FROM o UNION SELECT name FROM c | give id as INT and STRING
          id    |       | SELECT id, NULL n FROM o UNION SELECT id, NULL FROM c | is NULL in every branch
          cid   |       | SELECT cid FROM o GROUP BY cid, num | each group of its GROUP BY
          cid   |       | SELECT DISTINCT cid, num FROM o | each group of its GROUP BY
          num   |       | SELECT num, cid FROM r WHERE rn = 1 | each group of its PARTITION BY
                |       | SELECT cid FROM o | has only the columns (cid), but its rows are identified by (o.id)
          cid   |       | SELECT cid, SUM(made) s FROM o GROUP BY cid | CAST it to a number
          cid   | l INT | SELECT cid, ARRAY_AGG(num) l FROM o GROUP BY cid | gives it ARRAY<INT>
          cid   | s INT | SELECT cid, SUM(rate) s FROM o GROUP BY cid | gives it DOUBLE
          cid   |       | SELECT cid, nvl2(MAX(num)) s FROM o GROUP BY cid | signature nvl2
          id    |       | SELECT id FROM tick | declare it TIMESTAMP_LTZ
          id    |       | SELECT id, num + TRUE n FROM o | Cannot apply
          id    |       | SELECT id, JSON_ARRAYAGG(num) n FROM o | The aggregate
          id    |       | SELECT id, JSON_OBJECTAGG('a' VALUE num) n FROM o | The aggregate
          id    |       | SELECT id, PERCENTILE(num, 0.5) n FROM o | The aggregate
          id    |       | SELECT id, MAP[1, num] n FROM o | a table cannot hold
          id    |       | SELECT id, TUMBLE_START(made, INTERVAL '1' DAY) n FROM o | TUMBLE_START
          """)
  void refusesWithTheLineAndInTheTermsOfTheScript(
      String key, String columns, String query, String words) {
    assertThatThrownBy(() -> plan(key, columns, query))
        .isInstanceOfSatisfying(
            Refusal.class,
            refusal ->
                assertThat(refusal.found() + " " + refusal.fix())
                    .startsWith("job.sql, line ")
                    .contains(words)
                    .doesNotContain("anonymous", "hudijoin$", "hudijoin_", "org.apache", "_by()"));
  }

  private Node plan(String key, String columns, String query) {
    String declared =
        key == null
            ? ""
            : "(%sPRIMARY KEY (%s) NOT ENFORCED)"
                .formatted(columns == null ? "" : columns + ", ", key);
    String script =
        SOURCES
            + "CREATE TABLE t "
            + declared
            + " WITH ('connector' = 'hudi', 'path' = 't') AS "
            + query;
    var answer = ScriptReader.read("job.sql", script, new Environment(Map.of()), any -> {});
    if (answer.job() == null) {
      var last = answer.checks().get(answer.checks().size() - 1);
      throw Cause.INVALID_JOB.refusal(
          "job.sql, line " + last.line() + ": " + last.arguments().get(0),
          "" + last.arguments().get(1));
    }
    ScriptReader.Write write = answer.job().writes().get(0);
    Shop shop =
        new Shop(folder)
            .define("c", "id bigint, name varchar")
            .define("o", "id int, cid int, num int, rate float, made datetime, seen timestamp")
            .define("tag", "id varchar, cid int")
            .define("tick", "id timestamp")
            .write("t", inShop(write.input()))
            .with("t", "declared", write.declared());
    return Planner.plan(shop.describe("job"), COMPILER, any -> Precedent.NONE)
        .tables()
        .get(0)
        .input();
  }

  private static Input inShop(Input input) {
    return input instanceof FromMySql from
        ? Shop.mysql(from.table())
        : input.over(ScriptPlanTest::inShop);
  }
}
