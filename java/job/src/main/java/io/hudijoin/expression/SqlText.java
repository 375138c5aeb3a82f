package io.hudijoin.expression;

import java.util.HashSet;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What can be told of a SQL expression from its words. */
public final class SqlText {
  private static final Pattern TOKEN =
      Pattern.compile(
          "'[^']*+'|--[^\\n]*+|/\\*.*?\\*/"
              + "|(?:`(?<quoted>(?:[^`]|``)++)`|(?<word>[\\p{L}\\p{N}_$]++))"
              + "(?<call>\\s*+\\((?<empty>\\s*+\\))?)?",
          Pattern.DOTALL);
  private static final Set<String> CLOCKS =
      Set.of("CURRENT_DATE", "CURRENT_TIME", "CURRENT_TIMESTAMP", "LOCALTIME", "LOCALTIMESTAMP");
  private static final Set<String> UNREPEATABLE_CALLS =
      Set.of(
          "CURRENT_ROW_TIMESTAMP",
          "CURRENT_WATERMARK",
          "NOW",
          "PROCTIME",
          "RAND",
          "RAND_INTEGER",
          "SOURCE_WATERMARK",
          "UUID");

  private final Set<String> names = new HashSet<>();
  private String unrepeatable;
  private boolean spansRows;

  public SqlText(String text) {
    for (Matcher token = TOKEN.matcher(text); token.find(); ) {
      String quoted = token.group("quoted");
      String name = quoted == null ? token.group("word") : quoted.replace("``", "`");
      if (name == null) {
        continue;
      }
      names.add(name);
      String upper = name.toUpperCase(Locale.ROOT);
      spansRows |= quoted == null && upper.matches("OVER|SELECT|VALUES");
      boolean call = token.group("call") != null;
      if (CLOCKS.contains(upper) && (call || quoted == null)
          || UNREPEATABLE_CALLS.contains(upper) && call
          || upper.equals("UNIX_TIMESTAMP") && token.group("empty") != null) {
        unrepeatable = upper;
      }
    }
  }

  /** True for every column that the expression reads, and perhaps for a keyword. */
  public boolean mentions(String name) {
    return names.contains(name);
  }

  /** Whether it has a window or a subquery. */
  boolean spansRows() {
    return spansRows;
  }

  /** A function whose value does not follow from the row. */
  public Optional<String> unrepeatable() {
    return Optional.ofNullable(unrepeatable);
  }
}
