package io.hudijoin.expression;

import org.apache.calcite.config.Lex;
import org.apache.calcite.sql.SqlDialect;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.flink.sql.parser.impl.FlinkSqlParserImpl;
import org.apache.flink.sql.parser.validate.FlinkSqlConformance;

/** Turns Flink SQL into its parser's trees, and those back into text. */
public final class SqlSyntax {
  private static final int LONGEST_NAME = 256;

  private static final SqlDialect FLINK =
      new SqlDialect(SqlDialect.EMPTY_CONTEXT.withIdentifierQuoteString("`")) {
        @Override
        public void quoteStringLiteral(StringBuilder text, String charset, String value) {
          text.append('\'').append(value.replace("'", "''")).append('\'');
        }
      };

  private SqlSyntax() {}

  public static SqlParser parser(String text) {
    return SqlParser.create(
        text,
        SqlParser.config()
            .withParserFactory(FlinkSqlParserImpl.FACTORY)
            .withConformance(FlinkSqlConformance.DEFAULT)
            .withLex(Lex.JAVA)
            .withIdentifierMaxLength(LONGEST_NAME));
  }

  public static String text(SqlNode node) {
    return node.toSqlString(
            style ->
                style
                    .withDialect(FLINK)
                    .withAlwaysUseParentheses(true)
                    .withCaseClausesOnNewLines(false)
                    .withIndentation(0))
        .getSql();
  }
}
