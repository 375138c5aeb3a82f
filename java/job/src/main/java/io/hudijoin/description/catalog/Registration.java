package io.hudijoin.description.catalog;

import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/**
 * How a written table is to appear in a catalog. No row and no saved state depends on it.
 *
 * @param database null for the one that the table is written in
 * @param table null for its name in the job
 * @param timestampsAsNumbers whether a timestamp is declared as the BIGINT of its microseconds
 * @param needsDatabase whether a database that is not there is a fault, and is not created
 * @param properties more of the table's own
 */
public record Registration(
    Address address,
    String database,
    String table,
    Views views,
    boolean timestampsAsNumbers,
    boolean needsDatabase,
    Map<String, String> properties,
    Map<String, String> serdeProperties) {
  /** The names that a merge-on-read table gets. */
  public enum Views {
    /** Its own and {@code _rt} for the current rows, and {@code _ro} for those in Parquet. */
    ALL,
    /** Its own for the rows in Parquet, and {@code _rt}. */
    NO_RO_SUFFIX,
    /** Only its own, for the rows in Parquet. */
    RO,
    /** Only its own, for the current rows. */
    RT
  }

  /** A job in Python gives only the address and the database. */
  public Registration {
    views = Objects.requireNonNullElse(views, Views.ALL);
    properties = Objects.requireNonNullElse(properties, Map.of());
    serdeProperties = Objects.requireNonNullElse(serdeProperties, Map.of());
  }

  /** A metastore takes ASCII letters, digits and underscores, and ignores case. */
  public static String spell(String name) {
    return name.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9_]", "_");
  }
}
