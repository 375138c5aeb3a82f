package io.hudijoin.sql.script;

import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a script's variables stand for. It comes from the process that loads the script, whose
 * variables may have changed since this JVM started.
 */
public record Environment(Map<String, String> variables) {
  /** $${, which stands for ${, or else ${ and perhaps a name. */
  private static final Pattern VARIABLE = Pattern.compile("\\$\\$\\{|\\$\\{(?:([A-Za-z_]\\w*)})?");

  String expand(String text, int line) {
    requireNames(text, line);
    return VARIABLE
        .matcher(text)
        .replaceAll(
            match -> {
              String value = match.group(1) == null ? "${" : variables.get(match.group(1));
              if (value == null) {
                String found = "The environment variable " + match.group(1) + " is not set.";
                throw new ScriptError(line, found, "export it, then try again.");
              }
              return Matcher.quoteReplacement(value);
            });
  }

  static void requireNames(String text, int line) {
    if (VARIABLE.matcher(text).results().anyMatch(match -> match.group().equals("${"))) {
      throw new ScriptError(
          line,
          "A value has a ${ that does not start a ${NAME}.",
          "name a variable of the environment, with no default, or write $${ for the two signs.");
    }
  }

  /** A variable may hold a secret. */
  @Override
  public String toString() {
    return "Environment" + variables.keySet();
  }
}
