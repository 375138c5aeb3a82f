package io.hudijoin.sql.script;

import io.hudijoin.expression.SqlSyntax;
import java.io.StringReader;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.sql.SqlNode;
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
 * Has Flink's parser read a script, and explains where it stops.
 *
 * <p>A misplaced quote can turn a password into any kind of token, and the parser's messages quote
 * tokens. So none of them leaves this class, not even as a cause.
 */
public final class ScriptParser {
  private static final int MOST_EXPECTED = 6;

  /**
   * Flink's SQL client takes SET without quotes, and its parser does not. Only a line that stops
   * the parser is given them, so text in a literal is never touched.
   */
  private static final Pattern BARE_SET =
      Pattern.compile("(?iU)(^|;)(\\s*set\\s+)([\\w.-]+)\\s*=\\s*(?:'([^']*)'|([^;']*?))\\s*(?=;)");

  /** What terminals, word processors, web pages and input methods put among SQL's own signs. */
  private static final String LOOK_ALIKES =
      "\u001b\u00a0\u200b\u2018\u2019\u201c\u201d\u3000\ufeff\uff08\uff09\uff0c\uff1b\uff1d";

  /** By what follows the place at which the parser stops. */
  private static final List<Map.Entry<String, String>> FIXES =
      List.of(
          Map.entry("#|//", "start a comment with --, or put it in /* */."),
          Map.entry("\"", "put text in 'single quotes', and names in `backticks`."),
          Map.entry("[^']*\\{", "use ${NAME} only within the quotes of an option's value."),
          Map.entry(
              "(?i)(DATETIME|UNSIGNED|AUTO_INCREMENT)\\b|\\(\\d+\\)",
              "use Flink's types and not MySQL's, such as INT for INT(11), BIGINT for INT UNSIGNED"
                  + " and TIMESTAMP(3) for DATETIME."));

  private ScriptParser() {}

  public static List<SqlNode> statements(String script) {
    if (script.contains("\0")) {
      throw new ScriptError(
          script.substring(0, script.indexOf(0)).split("\n", -1).length,
          "The file has a NUL character, as one in UTF-16 does.",
          "save it as UTF-8, with or without a byte-order mark.");
    }
    String[] lines = (script + "\n").split("\n", -1);
    while (true) {
      String text = String.join("\n", lines);
      SqlParser parser = SqlSyntax.parser(text);
      try {
        return parser.parseStmtList();
      } catch (SqlParseException e) {
        if (e.getCause() instanceof StackOverflowError overflow) {
          throw overflow;
        } else if (isBlank(text)) {
          return List.of();
        }
        Stop stop = Stop.of(e, parser, lines.length);
        Matcher set = BARE_SET.matcher(lines[stop.line - 1]);
        if (!set.find()) {
          throw explain(stop, lines);
        }
        lines[stop.line - 1] = set.replaceFirst("$1$2'$3' = '$4$5'");
      }
    }
  }

  /**
   * Where the parser has stopped.
   *
   * @param atKeyword whether a reserved word stands there
   * @param expected the tokens with which it could have gone on
   */
  private record Stop(
      int line, int column, boolean atEnd, boolean atKeyword, Set<String> expected) {
    static Stop of(SqlParseException e, SqlParser parser, int lines) {
      if (e.getCause() instanceof ParseException cause && cause.currentToken != null) {
        Token first = cause.currentToken.next;
        Set<String> expected = new TreeSet<>(e.getExpectedTokenNames());
        expected.remove("<EOF>");
        return new Stop(
            Math.min(Math.max(first.beginLine, 1), lines),
            first.beginColumn,
            first.kind == FlinkSqlParserImplConstants.EOF,
            // A name is often the second of the tokens that the parser looked at.
            isReserved(first, parser) || isReserved(first.next, parser),
            expected);
      }
      SqlParserPos at = e.getPos() == null ? SqlParserPos.ZERO : e.getPos();
      int line = Math.min(Math.max(at.getLineNum(), 1), lines);
      boolean atEnd = e.getCause() instanceof TokenMgrError && line == lines;
      return new Stop(line, at.getColumnNum(), atEnd, false, Set.of());
    }
  }

  private static ScriptError explain(Stop stop, String[] lines) {
    if (stop.atEnd) {
      return new ScriptError(
          String.join("\n", lines).stripTrailing().split("\n").length,
          "The script ends in the middle of a statement.",
          "finish it, and close each quote, parenthesis and /* comment.");
    }
    String text = lines[stop.line - 1];
    String rest = text.substring(Math.min(Math.max(stop.column - 1, 0), text.length()));
    String found = "Flink SQL's parser stops at column " + stop.column;
    if (!rest.isEmpty() && LOOK_ALIKES.indexOf(rest.charAt(0)) >= 0) {
      int sign = rest.charAt(0);
      String at = ", at U+%04X %s.".formatted(sign, Character.getName(sign));
      return new ScriptError(stop.line, found + at, "remove it, or type the plain ASCII sign.");
    }
    for (Map.Entry<String, String> fix : FIXES) {
      if (Pattern.compile(fix.getKey()).matcher(rest).lookingAt()) {
        return new ScriptError(stop.line, found + ".", fix.getValue());
      }
    }
    boolean few = !stop.expected.isEmpty() && stop.expected.size() <= MOST_EXPECTED;
    return new ScriptError(
        stop.line,
        found + (few ? ", where it needs " + String.join(" or ", stop.expected) : "") + ".",
        "look for a missing or extra comma, quote, parenthesis or semicolon there or just before."
            + (stop.atKeyword ? " A name that is a keyword needs `backticks`." : ""));
  }

  private static boolean isReserved(Token token, SqlParser parser) {
    return token != null
        && parser.getMetadata().isReservedWord(token.image.toUpperCase(Locale.ROOT));
  }

  private static boolean isBlank(String text) {
    var tokens = new FlinkSqlParserImplTokenManager(new SimpleCharStream(new StringReader(text)));
    try {
      return tokens.getNextToken().kind == FlinkSqlParserImplConstants.EOF;
    } catch (TokenMgrError e) {
      return false;
    }
  }
}
