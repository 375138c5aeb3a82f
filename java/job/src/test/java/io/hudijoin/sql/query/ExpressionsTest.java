package io.hudijoin.sql.query;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudijoin.expression.SqlSyntax;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParseException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * An expression's text is part of a table's shape, so putting values into it must not change it.
 */
class ExpressionsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "CASE a WHEN 1 THEN b WHEN 2, 3 THEN 'x' END",
        "TRIM(a) || TRIM(LEADING 'x' FROM b) || SUBSTRING(a FROM 1 FOR b)",
        "OVERLAY(a PLACING b FROM 2) || POSITION(a IN b FROM 2)",
        "a NOT BETWEEN SYMMETRIC 1 AND b OR a NOT IN (1, b) OR a LIKE b ESCAPE '!'",
        "EXTRACT(YEAR FROM a) + TIMESTAMPDIFF(DAY, a, b) + CEIL(a)",
        "FLOOR(TIMESTAMPADD(DAY, 1, a) TO HOUR) - INTERVAL '1' DAY + INTERVAL a HOUR",
        "TRY_CAST(a AS DECIMAL(5, 2)) - -CAST(b AS INT)",
        "JSON_VALUE(a, '$.x' RETURNING INT DEFAULT b ON EMPTY)",
        "JSON_QUERY(a, '$.x' WITH CONDITIONAL ARRAY WRAPPER) || JSON_QUERY(a, '$')",
        "JSON_OBJECT('k' VALUE a) || JSON_ARRAY(a, b NULL ON NULL)",
        "JSON_EXISTS(a, '$.x') AND a IS NOT JSON AND a IS DISTINCT FROM b",
        "COALESCE(NULLIF(a, b), IF(a > 1, ARRAY[a, b][1], date_format(a, 'yyyy')))",
        "(a, b) OVERLAPS (b, a) OR (a, b) = (1, 2)"
      })
  void keepsTheTextThatTheParserGives(String text) throws SqlParseException {
    SqlNode tree = SqlSyntax.parser(text).parseExpression();
    String printed = SqlSyntax.text(tree);
    Expressions.Terms same =
        it -> it instanceof SqlIdentifier ? Value.of(SqlSyntax.text(it)) : null;
    assertThat(Expressions.value(tree, same).text()).isEqualTo(printed);
    assertThat(SqlSyntax.text(tree)).as("a view's tree is used again").isEqualTo(printed);
  }
}
