package io.hudijoin.sql;

import io.hudijoin.codec.Json;
import io.hudijoin.expression.SqlSyntax;
import java.io.StringReader;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.calcite.sql.parser.SqlAbstractParserImpl;
import org.apache.calcite.sql.parser.SqlParseException;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.flink.sql.parser.impl.FlinkSqlParserImplConstants;
import org.apache.flink.sql.parser.impl.FlinkSqlParserImplTokenManager;
import org.apache.flink.sql.parser.impl.ParseException;
import org.apache.flink.sql.parser.impl.SimpleCharStream;
import org.apache.flink.sql.parser.impl.Token;
import org.apache.flink.sql.parser.impl.TokenMgrError;

/**
 * Has Flink's parser read a script, and gives its statements as JSON. The Python package {@code
 * hudijoin.sql} resolves their names and makes the job.
 *
 * <p>A script may hold a password, and the parser's messages quote the script. So no message of the
 * parser leaves this class.
 */
public final class Script {
  private Script() {}

  /** JSON with either {@code statements} or {@code error}. */
  public static String read(String text) {
    SqlParser parser = SqlSyntax.parser(text);
    try {
      return Json.print(Map.of("statements", new Statements().of(parser.parseStmtList())));
    } catch (SqlParseException e) {
      return Json.print(
          isBlank(text)
              ? Map.of("statements", List.of())
              : Map.of("error", error(e, parser.getMetadata())));
    } catch (StackOverflowError e) {
      return Json.print(Map.of("error", Part.of("depth", 1).with("column", 1)));
    }
  }

  private static Part error(SqlParseException e, SqlAbstractParserImpl.Metadata words) {
    SqlParserPos at = e.getPos() == null ? SqlParserPos.ZERO : e.getPos();
    if (e.getCause() instanceof ParseException cause && cause.currentToken != null) {
      // A name is often the second of the tokens that the parser looked at.
      Token first = cause.currentToken.next;
      boolean reserved = isReserved(first, words) || isReserved(first.next, words);
      String kind = first.kind == FlinkSqlParserImplConstants.EOF ? "end" : "token";
      return Part.of(kind, first.beginLine)
          .with("column", first.beginColumn)
          .with("reserved", reserved)
          .with("expected", e.getExpectedTokenNames());
    }
    String kind = e.getCause() instanceof TokenMgrError ? "character" : "value";
    return Part.of(e.getCause() instanceof StackOverflowError ? "depth" : kind, at.getLineNum())
        .with("column", at.getColumnNum());
  }

  private static boolean isReserved(Token token, SqlAbstractParserImpl.Metadata words) {
    return token != null && words.isReservedWord(token.image.toUpperCase(Locale.ROOT));
  }

  private static boolean isBlank(String text) {
    try {
      return new FlinkSqlParserImplTokenManager(new SimpleCharStream(new StringReader(text)))
              .getNextToken()
              .kind
          == FlinkSqlParserImplConstants.EOF;
    } catch (TokenMgrError e) {
      return false;
    }
  }
}
