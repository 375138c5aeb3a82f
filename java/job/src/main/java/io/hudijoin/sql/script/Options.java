package io.hudijoin.sql.script;

import static java.util.stream.Collectors.joining;

import io.hudijoin.error.Spelling;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * The options of a WITH clause. Each is taken, ignored with a notice, or refused. Where a method
 * takes several keys, they are names of one option.
 *
 * <p>A message has an option's value only if its reader asked for one of some choices. Flink's
 * {@code FactoryUtil} is not used, since its messages print values and know no lines.
 */
public final class Options {
  private final Script script;
  private final String owner;
  private final int line;
  private final Map<String, Option> all = new LinkedHashMap<>();
  private final Set<String> asked = new HashSet<>();

  /** {@code owner} starts a sentence about them, and {@code line} is where it is declared. */
  public Options(Script script, String owner, int line, Collection<Option> options) {
    this.script = script;
    this.owner = owner;
    this.line = line;
    options.forEach(option -> all.put(option.key(), option));
  }

  /** That of the first of the options that is there, or else of their owner. */
  public int line(String... keys) {
    return given(keys).map(Option::line).findFirst().orElse(line);
  }

  /** {@code found} goes on after the owner. The line is that of {@link #line}. */
  public ScriptError error(String found, String fix, String... keys) {
    return new ScriptError(line(keys), owner + " " + found, fix);
  }

  /** With its variables filled in, or null. */
  public String text(String... keys) {
    asked.addAll(List.of(keys));
    List<String> values =
        given(keys).map(it -> script.environment().expand(it.value(), line(keys))).toList();
    if (Set.copyOf(values).size() > 1) {
      String both = listed(given(keys).map(Option::key), " and ");
      throw error("has " + both + ", which differ.", "keep one.", keys);
    }
    return values.isEmpty() ? null : values.get(0);
  }

  /** As {@link #text}, and null for empty text too. */
  public String filled(String... keys) {
    String value = text(keys);
    return value == null || value.isEmpty() ? null : value;
  }

  public String required(String... keys) {
    if (filled(keys) == null) {
      boolean misspelt = !Spelling.suggest(keys[0], starting("")).isEmpty();
      String fix = "add it." + (misspelt ? " Another is spelt almost like it." : "");
      throw error("lacks the option '" + keys[0] + "'.", fix);
    }
    return text(keys);
  }

  /** Its variables stay in it until the job starts, so that `show` and `status` need none. */
  public String secret(String key) {
    asked.add(key);
    given(key).forEach(it -> Environment.requireNames(it.value(), it.line()));
    return given(key).map(Option::value).findFirst().orElse(null);
  }

  /** One of the choices in any case, and by default the first. {@code why} may be empty. */
  public String choice(List<String> choices, String why, String... keys) {
    String value = text(keys);
    for (String choice : choices) {
      if (value == null || choice.equalsIgnoreCase(value.strip())) {
        return choice;
      }
    }
    String pair = "'%s' = '%s'".formatted(given(keys).findFirst().orElseThrow().key(), value);
    String found = "has " + pair + ", which is not supported. " + why;
    throw error(found.strip(), "use " + listed(choices.stream(), " or ") + ".", keys);
  }

  /** Refuses any other value. */
  public void only(String value, String why, String... keys) {
    choice(List.of(value), why, keys);
  }

  /**
   * Takes options that ask for what is done anyway, and refuses their other values.
   *
   * @param values by each key less the prefix, with a bar between two spellings
   */
  public void allowOnly(Map<String, String> values, String prefix) {
    for (String key : new TreeSet<>(values.keySet())) {
      choice(List.of(values.get(key).split("\\|")), "It could change the rows.", prefix + key);
    }
  }

  public boolean flag(String key, boolean byDefault) {
    return choice(List.of("" + byDefault, "" + !byDefault), "", key).equals("true");
  }

  /** Null if it is not there. One that a long cannot hold counts as the greatest. */
  public Long number(String key) {
    String value = text(key);
    if (value == null) {
      return null;
    } else if (!value.strip().matches("\\d+")) {
      throw new ScriptError(
          line(key), "The option '" + key + "' is not a whole number.", "give digits only.");
    }
    return new BigInteger(value.strip()).min(BigInteger.valueOf(Long.MAX_VALUE)).longValue();
  }

  /** The names in a list with commas. */
  public List<String> names(String key) {
    return Stream.ofNullable(text(key))
        .flatMap(text -> Stream.of(text.split(",")))
        .map(String::strip)
        .filter(name -> !name.isEmpty())
        .toList();
  }

  /** The keys with a prefix that nothing has asked for. */
  public List<String> starting(String prefix) {
    return all.keySet().stream()
        .filter(it -> it.startsWith(prefix) && !asked.contains(it))
        .toList();
  }

  public void ignore(List<String> patterns, String why) {
    List<String> ignored = new ArrayList<>(starting(""));
    ignored.removeIf(key -> patterns.stream().noneMatch(it -> Option.matches(key, it)));
    asked.addAll(ignored);
    if (!ignored.isEmpty()) {
      String keys = listed(ignored.stream(), ", ");
      script.notice(line(ignored.get(0)), owner + " ignores " + keys + ": " + why);
    }
  }

  /**
   * Refuses an option that nothing has asked for.
   *
   * @param reasons by pattern, the end of a sentence about the option
   * @param known more keys to suggest
   */
  public void refuseRest(Map<String, String> reasons, List<String> known) {
    for (String key : starting("")) {
      String near = Spelling.suggest(key, Stream.concat(asked.stream(), known.stream()).toList());
      String reason =
          reasons.keySet().stream()
              .filter(pattern -> Option.matches(key, pattern))
              .map(reasons::get)
              .findFirst()
              .orElse("is unknown, or could change the rows." + near);
      throw error("has the option '" + key + "', which " + reason, "remove it.", key);
    }
  }

  private Stream<Option> given(String... keys) {
    return Stream.of(keys).filter(all::containsKey).map(all::get);
  }

  private static String listed(Stream<String> texts, String separator) {
    return texts.map(text -> "'" + text + "'").collect(joining(separator));
  }
}
