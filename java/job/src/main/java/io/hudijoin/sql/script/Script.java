package io.hudijoin.sql.script;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The script that is being read, and the logins, checks and notices that it has given rise to. */
public record Script(
    String file,
    Environment environment,
    Map<String, Login> logins,
    List<Check> checks,
    Map<Integer, SortedSet<String>> byLine) {
  /** A call of one of the rules in Python's {@code hudijoin.sql}, and the line that it is about. */
  public record Check(int line, String rule, List<?> arguments) {}

  public Script(String file, Environment environment) {
    this(file, environment, new TreeMap<>(), new ArrayList<>(), new TreeMap<>());
  }

  /** Returns the id by which a description names it. */
  public String add(Login login) {
    String id = "login-" + logins.size();
    logins.put(id, login);
    return id;
  }

  /** Leaves a value to a rule that a job in Python is held to as well, and returns it unchecked. */
  public <T> T check(int line, String rule, T value, String... more) {
    checks.add(new Check(line, rule, Stream.concat(Stream.of(value), Stream.of(more)).toList()));
    return value;
  }

  public void notice(int line, String text) {
    byLine.computeIfAbsent(line, any -> new TreeSet<>()).add(file + ", line " + line + ": " + text);
  }

  /** Each once, in the order of their lines. */
  public List<String> notices() {
    return byLine.values().stream().flatMap(SortedSet::stream).toList();
  }
}
