package io.hudijoin.sql.script;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The script that is being read, and the logins, checks and notices that it has given rise to. */
public final class Script {
  /** A call of one of the rules in Python's {@code hudijoin.sql}, and the line that it is about. */
  public record Check(int line, String rule, List<?> arguments) {}

  private final String file;
  private final Environment environment;
  private final Map<String, Login> logins = new TreeMap<>();
  private final List<Check> checks = new ArrayList<>();
  private final Map<Integer, SortedSet<String>> notices = new TreeMap<>();

  public Script(String file, Environment environment) {
    this.file = file;
    this.environment = environment;
  }

  public String file() {
    return file;
  }

  public Environment environment() {
    return environment;
  }

  /** Returns the id by which a description names it. */
  public String add(Login login) {
    String id = "login-" + logins.size();
    logins.put(id, login);
    return id;
  }

  public Map<String, Login> logins() {
    return logins;
  }

  /** Leaves a value to a rule that a job in Python is held to as well, and returns it unchecked. */
  public <T> T check(int line, String rule, T value, String... more) {
    checks.add(new Check(line, rule, Stream.concat(Stream.of(value), Stream.of(more)).toList()));
    return value;
  }

  public List<Check> checks() {
    return checks;
  }

  public void notice(int line, String text) {
    notices
        .computeIfAbsent(line, any -> new TreeSet<>())
        .add(file + ", line " + line + ": " + text);
  }

  /** Each once, in the order of their lines. */
  public List<String> notices() {
    return notices.values().stream().flatMap(SortedSet::stream).toList();
  }
}
