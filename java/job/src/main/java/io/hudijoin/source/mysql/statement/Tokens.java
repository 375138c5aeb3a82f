package io.hudijoin.source.mysql.statement;

import io.hudijoin.source.mysql.table.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A cursor over MySQL's SQL. What stands in parentheses is one token, and comments are none. */
public final class Tokens {
  private static final long ANSI_QUOTES = 1L << 2;
  private static final long NO_BACKSLASH_ESCAPES = 1L << 20;

  /** A comment that starts with an exclamation mark holds code, so only its brackets go. */
  private static final Pattern TOKEN =
      Pattern.compile(
          "(?<blank>\\s+|/\\*!\\d*|\\*/(?!\\*)|/\\*.*?\\*/|(?:--(?=\\s)|#)[^\\n]*)"
              + "|(?<word>[\\w$[^\\x00-\\x7f]]+)|.",
          Pattern.DOTALL);

  private static final Pattern NUMBER_START =
      Pattern.compile("(?:\\d+\\.?|\\.)\\d*(?:[eE][+-]?\\d*)?");

  private enum Type {
    WORD,
    NAME,
    STRING,
    SIGN,
    GROUP
  }

  private record Token(Type type, String text, List<Token> inside) {}

  private static final Token END = new Token(Type.SIGN, "", List.of());

  private final List<Token> tokens;
  private int at;

  private Tokens(List<Token> tokens) {
    this.tokens = tokens;
  }

  /** {@code sqlMode} has the bits of the session that ran the statement. */
  public static Tokens of(String sql, long sqlMode) {
    List<List<Token>> open = new ArrayList<>(List.of(new ArrayList<>()));
    Matcher matcher = TOKEN.matcher(sql);
    int from = 0;
    while (matcher.find(from)) {
      List<Token> level = open.get(open.size() - 1);
      char first = sql.charAt(from);
      from = matcher.end();
      if (first == '(') {
        open.add(new ArrayList<>());
        level.add(new Token(Type.GROUP, "(", open.get(open.size() - 1)));
      } else if (first == ')' && open.size() > 1) {
        open.remove(open.size() - 1);
      } else if (first == '`' || first == '\'' || first == '"') {
        boolean name = first == '`' || first == '"' && (sqlMode & ANSI_QUOTES) != 0;
        StringBuilder text = new StringBuilder();
        from = unquote(sql, from, !name && (sqlMode & NO_BACKSLASH_ESCAPES) == 0, text);
        level.add(new Token(name ? Type.NAME : Type.STRING, text.toString(), List.of()));
      } else if (matcher.start("blank") < 0 && first != ';') {
        Type type = matcher.start("word") < 0 ? Type.SIGN : Type.WORD;
        level.add(new Token(type, matcher.group(), List.of()));
      }
    }
    return new Tokens(open.get(0));
  }

  /** Starts after an opening quote, and returns the place after the closing one. */
  private static int unquote(String sql, int start, boolean escapes, StringBuilder text) {
    char quote = sql.charAt(start - 1);
    for (int i = start; i < sql.length(); i++) {
      char c = sql.charAt(i);
      boolean more = i + 1 < sql.length();
      if (c == quote && !(more && sql.charAt(++i) == quote)) {
        return more ? i : i + 1;
      }
      if (c == '\\' && escapes && more) {
        c = sql.charAt(++i);
        int control = "0bnrtZ".indexOf(c);
        text.append(c == '%' || c == '_' ? "\\" : "");
        c = control < 0 ? c : "\0\b\n\r\t\032".charAt(control);
      }
      text.append(c);
    }
    return sql.length();
  }

  public static String quote(String name) {
    return "`" + name.replace("`", "``") + "`";
  }

  public boolean done() {
    return at >= tokens.size();
  }

  /** Passes over the keywords or signs, as in "IF NOT EXISTS", if they come next. */
  public boolean take(String phrase) {
    String[] words = phrase.split(" ");
    for (int i = 0; i < words.length; i++) {
      Token token = peek(i);
      if (token.type != Type.WORD && token.type != Type.SIGN
          || !token.text.equalsIgnoreCase(words[i])) {
        return false;
      }
    }
    at += words.length;
    return true;
  }

  public boolean takeAny(String... phrases) {
    return Stream.of(phrases).anyMatch(this::take);
  }

  /** Whether one of the phrases comes next. */
  public boolean at(String... phrases) {
    return rest().takeAny(phrases);
  }

  /** Moves to the place after the first of the phrases to come, or stays if none does. */
  public boolean seek(String... phrases) {
    int start = at;
    for (; !done(); at++) {
      if (takeAny(phrases)) {
        return true;
      }
    }
    at = start;
    return false;
  }

  /** Whether one of the phrases is still to come. */
  public boolean has(String... phrases) {
    return rest().seek(phrases);
  }

  /** The text of the next token, without its quotes. */
  public String next() {
    Token token = peek(0);
    at++;
    return token.text;
  }

  /** The value of an option, as in ENGINE = InnoDB, in lower case. */
  public String setting() {
    take("=");
    return next().toLowerCase(Locale.ROOT);
  }

  public TableName table(String currentDatabase) {
    String first = next();
    return take(".") ? new TableName(first, next()) : new TableName(currentDatabase, first);
  }

  public boolean atGroup() {
    return peek(0).type == Type.GROUP;
  }

  public boolean atString() {
    return peek(0).type == Type.STRING;
  }

  /** Whether a keyword or a name comes next, with or without quotes. */
  boolean atName() {
    return peek(0).type == Type.WORD || atQuotedName();
  }

  boolean atQuotedName() {
    return peek(0).type == Type.NAME;
  }

  /** Passes over a literal, a call or an expression in parentheses, as after DEFAULT. */
  public void passValue() {
    takeAny("+", "-");
    int start = at;
    StringBuilder number = new StringBuilder();
    while (!done() && !atString() && NUMBER_START.matcher(number + peek(0).text).matches()) {
      number.append(next());
    }
    if (at == start && !atGroup()) {
      boolean introducer = next().startsWith("_");
      if (introducer && !atString()) {
        next();
      }
      while (atString()) {
        next();
      }
    }
    group();
  }

  /** The names in a list. */
  public List<String> names() {
    return split().stream().map(Tokens::next).toList();
  }

  /** All keywords and names that are left, at any depth. */
  public List<String> words() {
    List<String> words = new ArrayList<>();
    for (Token token : rest().tokens) {
      if (token.type == Type.WORD || token.type == Type.NAME) {
        words.add(token.text);
      }
      words.addAll(new Tokens(token.inside).words());
    }
    return words.stream().distinct().toList();
  }

  /** What is left, as a text that is the same only for the same tokens. */
  public String spelling() {
    StringJoiner text = new StringJoiner(" ");
    for (Tokens sql = rest(); !sql.done(); ) {
      if (sql.atGroup()) {
        text.add("(" + sql.group().spelling() + ")");
      } else {
        text.add(sql.atString() ? quote(sql.next()) : sql.next().toLowerCase(Locale.ROOT));
      }
    }
    return text.toString();
  }

  /** Takes a clause of ALTER TABLE, which ends before a comma or a change of partitioning. */
  public Tokens clause() {
    return until(",", "PARTITION BY", "REMOVE PARTITIONING");
  }

  /** Takes all that stands before the first of the phrases. After a dot, a keyword is a name. */
  public Tokens until(String... phrases) {
    int start = Math.min(at, tokens.size());
    while (!done() && !at(phrases)) {
      at += at(".") && peek(1).type == Type.WORD ? 2 : 1;
    }
    return new Tokens(tokens.subList(start, Math.min(at, tokens.size())));
  }

  /** What stands in the parentheses that come next, or nothing if none do. */
  public Tokens group() {
    return new Tokens(atGroup() ? tokens.get(at++).inside : List.of());
  }

  /** A cursor of its own over what is left. */
  public Tokens rest() {
    return new Tokens(tokens.subList(Math.min(at, tokens.size()), tokens.size()));
  }

  /** What is left, cut at its commas. */
  public List<Tokens> split() {
    List<Tokens> parts = new ArrayList<>();
    while (!done()) {
      parts.add(until(","));
      take(",");
    }
    return parts;
  }

  private Token peek(int ahead) {
    return at + ahead < tokens.size() ? tokens.get(at + ahead) : END;
  }
}
