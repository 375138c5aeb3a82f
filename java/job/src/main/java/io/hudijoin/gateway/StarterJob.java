package io.hudijoin.gateway;

import static io.hudijoin.gateway.PythonText.string;

import io.hudijoin.description.DatabaseSchema;
import io.hudijoin.description.DatabaseSchema.Table;
import io.hudijoin.description.JobDefinition.MySqlLogin;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Spelling;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.apache.commons.lang3.StringUtils;

/**
 * The job file that the verb init writes.
 *
 * @param variable holds the password, or is empty if there is none
 * @param table the one to make a wide table of, or null
 */
record StarterJob(
    MySqlLogin login, String database, String variable, String table, DatabaseSchema schema) {
  /** It leaves room for a suffix in the 60 characters that a name may have. */
  private static final int LONGEST_STEM = 50;

  private static final String MIRRORS =
      """
      import hudijoin as hj

      db = hj.MySQL(%s)
      job = hj.Job(%s, warehouse="./lake", database=%2$s)

      # Keep a copy, or mirror, of each table in Hudi, also of those that are created later.
      job.mirror(db)
      """;

  /** The file's text, and what its reader is told of it. */
  record Written(String text, String summary) {}

  Written write() {
    List<Table> mirrored = schema.tables().stream().filter(it -> it.mirror() != null).toList();
    if (mirrored.isEmpty()) {
      throw Cause.TABLE_MISSING.refusal(
          "The database %s has no table that this user may read and that can be mirrored."
              .formatted(database),
          "check its name, GRANT SELECT on it, and give its tables primary keys.");
    }
    String text = MIRRORS.formatted(arguments(), string(stem(database)));
    int all = schema.tables().size();
    String summary = "It mirrors %d of %d tables".formatted(mirrored.size(), all);
    if (table != null) {
      Table chosen = chosen();
      String name =
          StarterStream.firstFree(
              stem(chosen.mirror()) + "_wide",
              it -> mirrored.stream().noneMatch(each -> each.mirror().equalsIgnoreCase(it)));
      text += "\n" + new StarterStream(schema, chosen).assignedTo("wide");
      text += "job.write(wide, " + string(name) + ")\n";
      summary += ", and keeps the wide table " + name;
    }
    summary += mirrored.size() < all ? ". `check` says why the others are passed over." : ".";
    if (!variable.isEmpty()) {
      summary += "\nThe file holds no password. Set the variable " + variable + " to it.";
    }
    return new Written(text, summary);
  }

  /** Those of hj.MySQL. */
  private String arguments() {
    String host = login.host().contains(":") ? "[" + login.host() + "]" : login.host();
    String url =
        "mysql://"
            + encoded(login.user())
            + "@"
            + host
            + ":"
            + login.port()
            + "/"
            + encoded(database);
    return string(url)
        + (variable.isEmpty() ? "" : ", password=hj.env(" + string(variable) + ")")
        + (login.tls().equals("preferred") ? "" : ", tls=" + string(login.tls()))
        + (login.tlsCa() == null ? "" : ", tls_ca=" + string(login.tlsCa()));
  }

  private static String encoded(String name) {
    return URLEncoder.encode(name, StandardCharsets.UTF_8).replace("+", "%20");
  }

  private Table chosen() {
    List<String> names = schema.tables().stream().map(Table::name).toList();
    if (!names.contains(table)) {
      throw Cause.TABLE_MISSING.refusal(
          "The database %s has no table %s that this user may read.%s"
              .formatted(database, table, Spelling.suggest(table, names)),
          "name one of its tables, and no view.");
    }
    Table found = schema.tables().get(names.indexOf(table));
    if (found.mirror() == null) {
      throw Cause.SOURCE_SETTING.refusal(
          "The table %s cannot be mirrored. %s".formatted(table, found.skipped()),
          "mend that, or name another table.");
    }
    return found;
  }

  /** A name that is fit for a folder. */
  private static String stem(String name) {
    String plain = name.replaceAll("[^\\p{L}\\p{Nd}]", "_");
    return StringUtils.left(plain, LONGEST_STEM);
  }
}
