package io.hudijoin.gateway;

import io.hudijoin.description.JobDescription;
import io.hudijoin.description.JobDescription.Write;
import io.hudijoin.description.catalog.Registration;
import io.hudijoin.error.Cause;
import io.hudijoin.storage.Location;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The Spark SQL that registers a job's tables in a metastore, where they lie. */
public final class MetastoreDdl {
  /** Hudi takes a location in Spark's catalog for a path, although it is percent-encoded. */
  private static final Pattern ENCODED =
      Pattern.compile("(?U)[\\s\\x00-\\x1f\"#%<>?\\[\\\\\\]^`{|}]");

  private MetastoreDdl() {}

  /** Spark takes the columns, keys and partitions from each table, which must exist by then. */
  public static List<String> statements(JobDescription job) {
    List<String> statements = new ArrayList<>();
    job.writes().stream()
        .map(write -> "CREATE DATABASE IF NOT EXISTS " + name(write.database()))
        .distinct()
        .forEach(statements::add);
    Map<String, String> named = new HashMap<>();
    for (Write write : job.writes()) {
      String name = name(write.name());
      String other = named.put(name, write.name());
      if (other != null) {
        throw Cause.INVALID_JOB
            .refusal(
                "Tables %s and %s would both be %s in a metastore."
                    .formatted(other, write.name(), name),
                "rename one of them.")
            .about(List.of(other, write.name()));
      }
      statements.add(
          "CREATE TABLE IF NOT EXISTS %s.%s USING hudi LOCATION '%s'"
              .formatted(name(write.database()), name, location(write)));
    }
    return statements;
  }

  private static String name(String name) {
    return "`" + Registration.spell(name) + "`";
  }

  private static String location(Write write) {
    Matcher sign = ENCODED.matcher(write.path());
    if (sign.find()) {
      throw Cause.INVALID_JOB
          .refusal(
              "The folder of table %s has '%s' in its path, and Hudi's catalog for Spark finds no"
                      .formatted(write.name(), visible(sign.group()))
                  + " table in such a folder.",
              "give the table another name or path, or load it in Spark by its path.")
          .about(write.name());
    }
    // Without a scheme Spark would look on its default file system. A shell may split a script at
    // any semicolon.
    return new Location(write.path()).url().replace("'", "\\u0027").replace(";", "\\u003b");
  }

  private static String visible(String sign) {
    return sign.matches("[ -~]") ? sign : "\\u%04x".formatted((int) sign.charAt(0));
  }
}
