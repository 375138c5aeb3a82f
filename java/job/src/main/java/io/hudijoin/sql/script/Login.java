package io.hudijoin.sql.script;

import java.util.LinkedHashMap;
import java.util.Map;

/**
 * How a script reaches a MySQL server or a topic. It travels beside the description.
 *
 * @param line of its CREATE TABLE
 * @param secrets with their variables still in them
 * @param arguments those that Python takes for a MySQL table, beside its name
 */
public record Login(
    int line,
    Map<String, String> properties,
    Map<String, String> secrets,
    Map<String, Object> arguments) {
  public Login(int line) {
    this(line, new LinkedHashMap<>(), new LinkedHashMap<>(), new LinkedHashMap<>());
  }

  @Override
  public String toString() {
    return "Login" + properties.keySet();
  }
}
