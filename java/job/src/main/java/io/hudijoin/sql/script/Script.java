package io.hudijoin.sql.script;

import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/** The script that is being read, and the logins and notices that have been found in it. */
public final class Script {
  private final String file;
  private final Environment environment;
  private final Map<String, Login> logins = new TreeMap<>();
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
