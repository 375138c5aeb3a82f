package io.hudijoin.sql.script;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a script's variables and relative paths stand for. It comes from the process that loads the
 * script, whose variables and working directory may have changed since this JVM started.
 */
public record Environment(Map<String, String> variables, String directory, String home) {
  /** $${, which stands for ${, or else ${ and perhaps a name. */
  private static final Pattern VARIABLE = Pattern.compile("\\$\\$\\{|\\$\\{(?:([A-Za-z_]\\w*)})?");

  private static final Pattern URL = Pattern.compile("(?sU)(\\w+)://([^/]*)(.*)");

  String expand(String text, int line) {
    requireNames(text, line);
    return VARIABLE
        .matcher(text)
        .replaceAll(
            match -> {
              String value = match.group(1) == null ? "${" : variables.get(match.group(1));
              if (value == null) {
                throw new ScriptError(
                    line,
                    "The environment variable " + match.group(1) + " is not set.",
                    "export it, then try again.");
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

  /** Absolute and without links, so that two spellings of one folder are equal. */
  public String folder(String value, String argument, int line) {
    String text = value.replaceFirst("^file://", "");
    Matcher url = URL.matcher(text);
    if (url.matches()) {
      return url(url.group(1), url.group(2), url.group(3), argument, line);
    }
    text = text.replaceFirst("^~(?=/|$)", Matcher.quoteReplacement(home));
    if (text.startsWith("~")) {
      // Java cannot look another user's home up, so the caller does.
      return Path.of(text).normalize().toString();
    }
    try {
      if (!text.isBlank() && !text.matches("(?s)(hdfs|s3a?):/.*")) {
        return new File(text.startsWith("/") ? null : directory, text).getCanonicalPath();
      }
    } catch (IOException e) {
      return Path.of(directory).resolve(text).normalize().toString();
    }
    throw new ScriptError(
        line,
        "%s='%s' is not a folder.".formatted(argument, text),
        "give a local path, or a URL as a string.");
  }

  /** No message repeats the URL, which may hold a key. */
  private static String url(String scheme, String host, String path, String argument, int line) {
    if (!scheme.matches("hdfs|s3a?")) {
      throw new ScriptError(
          line,
          "%s is on %s://, which hudijoin cannot reach.".formatted(argument, scheme),
          "give a local path, or a URL that starts with hdfs:// or s3a://.");
    }
    boolean hdfs = scheme.equals("hdfs");
    if (!host.matches(hdfs ? "(?U)([\\w.-]+(:[0-9]+)?)?" : "(?U)[\\w.-]+")
        || path.matches("(?s).*[@:].*")) {
      throw new ScriptError(
          line,
          argument + " has a login, a colon in its path, or no valid host or bucket.",
          "write it as \"hdfs://namenode:8020/lake\" or \"s3a://bucket/lake\". Keys go in the AWS_"
              + " variables or in core-site.xml.");
    }
    Path inside = Path.of("/", path).normalize();
    if (inside.getFileName() == null) {
      throw new ScriptError(
          line,
          argument + " is the root of a file system or a bucket.",
          "give a folder in it, since the job's record lies beside the warehouse.");
    }
    return (hdfs ? "hdfs://" : "s3a://") + host + inside;
  }

  /** A variable may hold a secret. */
  @Override
  public String toString() {
    return directory;
  }
}
