package io.hudijoin.source.mysql.preflight;

import io.hudijoin.error.Cause;
import io.hudijoin.error.Findings;
import io.hudijoin.error.Refusal;
import io.hudijoin.source.mysql.server.Login;
import io.hudijoin.source.mysql.server.ServerLookups.BinlogStatus;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a job needs of a MySQL server. */
final class ServerRules {
  private static final long HOUR = 3600;
  private static final long DAY = 24 * HOUR;

  /** A slow snapshot, so that the warning comes early. */
  private static final long ROWS_A_SECOND = 20_000;

  /** Amazon RDS and Aurora purge the binlog by a setting of their own. */
  private static final String RDS_RETENTION = "binlog retention hours";

  private static final long RDS_MOST_HOURS = 168;
  private static final String RDS_BINLOG_NAME = "mysql-bin-changelog";
  private static final Pattern GTID_TAG = Pattern.compile(":([a-z_]\\w*)");

  private final Catalog server;
  private final Map<String, String> settings;
  private final Findings findings;

  /** Refuses a server that cannot be asked the rest. */
  ServerRules(Catalog server, Findings findings) {
    this.server = server;
    this.findings = findings;
    settings = server.settings();
    if (!server.isAtLeast(5, 7) || server.version().contains("MariaDB")) {
      throw Cause.SOURCE_SETTING.refusal(
          "The server at %s is version %s.".formatted(server.login, server.version()),
          "read from MySQL 5.7 or later. MariaDB's binlog cannot be read.");
    }
  }

  /** The job reads these databases, and about so many rows. */
  void examine(Collection<String> databases, long rows) {
    if (server.isAtLeast(9, 0)) {
      warn(
          "is version %s, and hudijoin is tested on 5.7, 8.0 and 8.4.".formatted(server.version()),
          "use one of those, or run `hudijoin verify` often.");
    }
    if (!settings.get("log_bin").equals("ON")) {
      findings.note(binlogOff(server.login));
      return;
    }
    setting("binlog_format", "ROW");
    setting("binlog_row_image", "FULL");
    setting("binlog_row_value_options", "");
    gtids();
    retention(DAY + rows / ROWS_A_SECOND);
    findings.passes(server::requireBinlogStream);
    findings.passes(
        () -> {
          filters(databases);
          replica();
        });
  }

  /** Whether the binlog has the rows that a foreign key's action changes. */
  boolean logsCascades() {
    return server.isAtLeast(9, 6) && !"ON".equals(settings.get("innodb_native_foreign_keys"));
  }

  static Refusal binlogOff(Login login) {
    return Cause.SOURCE_SETTING.refusal(
        "MySQL at %s has its binlog off, and changes are read from it.".formatted(login),
        "add log-bin, server-id=1 and binlog-format=ROW to [mysqld] in my.cnf, remove"
            + " skip-log-bin, and restart MySQL.");
  }

  /** A server that lacks a variable cannot have it wrong. */
  private void setting(String name, String needed) {
    if (!settings.getOrDefault(name, needed).equals(needed)) {
      refuse(
          "has %s=%s; '%s' is needed.".formatted(name, settings.get(name), needed),
          "run SET GLOBAL %s = '%s', put the same in my.cnf, and have the applications reconnect."
              .formatted(name, needed));
    }
  }

  private void gtids() {
    Matcher tag = GTID_TAG.matcher(server.global("gtid_executed"));
    if (tag.find()) {
      refuse(
          "has the GTID tag %s, which Flink CDC cannot read.".formatted(tag.group(1)),
          "read from a server whose gtid_executed has no tags.");
    }
  }

  private void retention(long neededSeconds) {
    long days = neededSeconds / DAY + 2;
    Map<String, String> rds = server.rdsConfiguration();
    if (rds.containsKey(RDS_RETENTION)) {
      // NULL means that a file goes as soon as it can.
      warnIfShort(
          Long.parseLong(Objects.toString(rds.get(RDS_RETENTION), "0")) * HOUR,
          neededSeconds,
          "run CALL mysql.rds_set_configuration('%s', %s)."
              .formatted(RDS_RETENTION, Math.min(days * DAY / HOUR, RDS_MOST_HOURS)));
    } else if (settings.get("log_bin_basename").endsWith(RDS_BINLOG_NAME)) {
      warn(
          "is on Amazon RDS or Aurora, which purge the binlog at once unless told otherwise. The"
              + " user %s may not ask how long it is kept.".formatted(server.login.user()),
          "run GRANT EXECUTE ON PROCEDURE mysql.rds_show_configuration TO %s."
              .formatted(server.account()));
    } else if (!"OFF".equals(settings.get("binlog_expire_logs_auto_purge"))) {
      long seconds = Long.parseLong(settings.getOrDefault("binlog_expire_logs_seconds", "0"));
      double oldDays = Double.parseDouble(settings.getOrDefault("expire_logs_days", "0"));
      long kept = seconds > 0 ? seconds : (long) (oldDays * DAY);
      String setting =
          settings.containsKey("binlog_expire_logs_seconds")
              ? "binlog_expire_logs_seconds = " + days * DAY
              : "expire_logs_days = " + days;
      if (kept > 0) {
        warnIfShort(
            kept, neededSeconds, "run SET GLOBAL " + setting + ", and put the same in my.cnf.");
      }
    }
  }

  private void warnIfShort(long keptSeconds, long neededSeconds, String fix) {
    if (keptSeconds < neededSeconds) {
      BigDecimal hours = new BigDecimal((double) keptSeconds / HOUR, new MathContext(3));
      warn(
          "keeps its binlog %s. If the snapshot or a stop lasts longer, the job must start over."
              .formatted(
                  keptSeconds == 0
                      ? "no longer than it must"
                      : "for " + hours.stripTrailingZeros().toPlainString() + " hours"),
          fix);
    }
  }

  private void filters(Collection<String> databases) {
    BinlogStatus status = server.requireBinlog();
    String only = status.only();
    String ignored = status.ignored();
    for (String database : databases) {
      if (only.isEmpty() ? lists(ignored, database) : !lists(only, database)) {
        refuse(
            "leaves the database %s out of its binlog.".formatted(database),
            only.isEmpty()
                ? "remove binlog-ignore-db=%s from my.cnf, and restart MySQL.".formatted(database)
                : "add binlog-do-db=%s to my.cnf, and restart MySQL.".formatted(database));
      }
    }
    if (!only.isEmpty() || !ignored.isEmpty()) {
      warn(
          "filters its binlog, which then lacks any TRUNCATE or other DDL of a session whose"
              + " current database is filtered out.",
          "remove binlog-do-db and binlog-ignore-db, or run DDL from the table's own database.");
    }
  }

  private boolean lists(String names, String database) {
    return List.of(server.folded(names).split(",")).contains(server.folded(database));
  }

  private void replica() {
    String name =
        settings.containsKey("log_replica_updates") ? "log_replica_updates" : "log_slave_updates";
    if (!settings.get(name).equals("ON") && server.isReplica()) {
      refuse(
          "is a replica that does not log the changes it applies.",
          "add %s=ON to my.cnf and restart MySQL, or read from its source.".formatted(name));
    }
  }

  private void refuse(String found, String fix) {
    findings.note(Cause.SOURCE_SETTING.refusal("MySQL at " + server.login + " " + found, fix));
  }

  private void warn(String found, String fix) {
    findings.warn("MySQL at " + server.login + " " + found, fix);
  }
}
