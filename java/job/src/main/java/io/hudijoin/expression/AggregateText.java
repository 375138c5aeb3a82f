package io.hudijoin.expression;

import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.expression.AggregateCall.Function;
import io.hudijoin.expression.AggregateCall.Order;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.lang3.EnumUtils;

/**
 * An expression over a group, split into its aggregate calls and the rest. It is read here since
 * Flink's parser takes no ORDER BY inside LISTAGG, and takes seconds to load.
 *
 * <pre>
 * function([DISTINCT] argument [, 'separator'] [IGNORE NULLS] [ORDER BY ...] [SEPARATOR 'text'])
 *   [WITHIN GROUP (ORDER BY ...)] [IGNORE NULLS] [FILTER (WHERE condition)]
 * </pre>
 *
 * @param rest the expression, with a column in the place of each call
 * @param calls by the names of those columns
 */
public record AggregateText(String rest, Map<String, AggregateCall> calls) {
  private static final Pattern TOKEN =
      Pattern.compile(
          "(?<comment>--[^\\n"
              + "]*+|/\\*.*?\\*/)|'(?:[^']++|'')*+'|`(?:[^`]++|``)*+`|[\\p{L}\\p{N}_$]++|\\S",
          Pattern.DOTALL);
  private static final Set<String> AFTER_ARGUMENT =
      Set.of(",", "ORDER", "SEPARATOR", "IGNORE", "RESPECT");
  private static final Set<String> AFTER_ORDER = Set.of(",", "ASC", "DESC", "NULLS", "SEPARATOR");

  public static AggregateText parse(String text) {
    Reader reader = new Reader(text);
    Map<String, AggregateCall> calls = new LinkedHashMap<>();
    StringBuilder rest = new StringBuilder();
    int copied = 0;
    while (reader.at < reader.tokens.size()) {
      if (reader.function() == null) {
        reader.at++;
      } else {
        String column = "hudijoin$call" + (calls.size() + 1) + "$";
        rest.append(text, copied, reader.tokens.get(reader.at).start());
        calls.put(column, reader.call());
        rest.append('`').append(column).append('`');
        copied = reader.tokens.get(reader.at - 1).end();
      }
    }
    return new AggregateText(rest + text.substring(copied), calls);
  }

  /** A message about the rest, with the calls as their author wrote them. */
  public String inFull(String message) {
    String full = message;
    for (Map.Entry<String, AggregateCall> call : calls.entrySet()) {
      full =
          full.replace("`" + call.getKey() + "`", call.getValue().text())
              .replace(call.getKey(), call.getValue().text());
    }
    return full;
  }

  private static final class Reader {
    private final String text;
    private final List<MatchResult> tokens = new ArrayList<>();
    private int at;

    Reader(String text) {
      this.text = text;
      for (Matcher token = TOKEN.matcher(text); token.find(); ) {
        if (token.group("comment") == null) {
          tokens.add(token.toMatchResult());
        }
      }
    }

    /** That of the call which starts here, or null. */
    Function function() {
      String name = word(0).equals("GROUP_CONCAT") ? "LISTAGG" : word(0);
      return word(1).equals("(") ? EnumUtils.getEnum(Function.class, name) : null;
    }

    AggregateCall call() {
      Function function = function();
      int first = at;
      at += 2;
      boolean distinct = !takes("ALL") && takes("DISTINCT");
      boolean rows = function == Function.COUNT && !distinct && takes("*");
      String argument = rows ? null : expression(AFTER_ARGUMENT);
      boolean joins = function == Function.LISTAGG;
      String separator = joins && takes(",") ? literal() : ",";
      boolean ignoresNulls = ignoresNulls();
      List<Order> order = order();
      separator = joins && takes("SEPARATOR") ? literal() : separator;
      require(")");
      if (order.isEmpty() && takes("WITHIN", "GROUP", "(")) {
        order = order();
        require(")");
      }
      ignoresNulls |= ignoresNulls();
      String filter = takes("FILTER", "(", "WHERE") ? expression(Set.of()) : null;
      if (filter != null) {
        require(")");
      }
      if (word(0).equals("OVER")) {
        throw refusal("has a window", "leave OVER out. group_by() names the group.");
      } else if (!order.isEmpty() && !function.isList()) {
        throw refusal("has an ORDER BY in " + function, "leave it out. Only a list has an order.");
      } else if (distinct
          && !order.stream().allMatch(each -> bare(each.expression()).equals(bare(argument)))) {
        throw refusal(
            "sorts DISTINCT values by something else, which may differ between equal values",
            "ORDER BY " + argument + ", or leave DISTINCT out.");
      }
      boolean keepsNulls = function == Function.ARRAY_AGG && !ignoresNulls;
      return new AggregateCall(
          since(first), function, distinct, argument, order, filter, separator, keepsNulls);
    }

    private static String bare(String expression) {
      return expression.replaceAll("[`\\s]", "");
    }

    private boolean ignoresNulls() {
      return !takes("RESPECT", "NULLS") && takes("IGNORE", "NULLS");
    }

    private List<Order> order() {
      List<Order> order = new ArrayList<>();
      for (boolean more = takes("ORDER", "BY"); more; more = takes(",")) {
        String expression = expression(AFTER_ORDER);
        boolean descending = !takes("ASC") && takes("DESC");
        boolean nullsFirst = takes("NULLS", "FIRST") || !takes("NULLS", "LAST") && !descending;
        order.add(new Order(expression, descending, nullsFirst));
      }
      return order;
    }

    /** Up to the bracket that closes around it, or to one of some words outside its own. */
    private String expression(Set<String> ends) {
      int first = at;
      for (int depth = 0; at < tokens.size(); at++) {
        String word = word(0);
        if (depth == 0 && (word.equals(")") || at > first && ends.contains(word))) {
          break;
        } else if (function() != null) {
          throw refusal(
              "has one aggregate inside another", "aggregate twice, with a second group_by().");
        }
        depth += word.matches("[(\\[]") ? 1 : word.matches("[)\\]]") ? -1 : 0;
      }
      if (at == first) {
        throw unexpected("an expression");
      }
      return since(first);
    }

    private String literal() {
      if (!word(0).startsWith("'") || word(0).length() < 2) {
        throw unexpected("a separator in single quotes");
      }
      String quoted = tokens.get(at++).group();
      return quoted.substring(1, quoted.length() - 1).replace("''", "'");
    }

    private String since(int first) {
      return text.substring(tokens.get(first).start(), tokens.get(at - 1).end());
    }

    private String word(int ahead) {
      return at + ahead < tokens.size()
          ? tokens.get(at + ahead).group().toUpperCase(Locale.ROOT)
          : "";
    }

    private boolean takes(String... words) {
      boolean there = IntStream.range(0, words.length).allMatch(i -> word(i).equals(words[i]));
      at += there ? words.length : 0;
      return there;
    }

    private void require(String word) {
      if (!takes(word)) {
        throw unexpected("\"" + word + "\"");
      }
    }

    private Refusal unexpected(String needed) {
      String found = at < tokens.size() ? "has \"" + tokens.get(at).group() + "\"" : "ends";
      return refusal(
          found + " where it needs " + needed,
          "write a call as in sum(price) FILTER (WHERE paid), or listagg(DISTINCT name, ', ' ORDER"
              + " BY name).");
    }

    private Refusal refusal(String found, String fix) {
      return Cause.INVALID_JOB.refusal("The aggregate \"%s\" %s.".formatted(text, found), fix);
    }
  }
}
