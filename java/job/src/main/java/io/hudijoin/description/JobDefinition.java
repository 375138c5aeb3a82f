package io.hudijoin.description;

import io.hudijoin.codec.Json;
import io.hudijoin.description.JobDescription.Shards;
import java.util.List;

/**
 * A job as its author wrote it, with nothing looked up yet and no secret. Asking MySQL turns it
 * into a whole {@link JobDescription}.
 *
 * @param job has no servers and no estimates. Its MySQL inputs name a login's id as their server
 */
public record JobDefinition(JobDescription job, List<MySqlLogin> logins) {
  public static JobDefinition parse(String json) {
    JobDefinition definition = Json.parse(json, JobDefinition.class);
    definition.job.requireKnownVersion();
    return definition;
  }

  /**
   * An account on a MySQL server, and the tables that the job reads with it.
   *
   * @param id names its password among the {@link Credentials}, and its source in saved state
   * @param tls a mode of MySQL's clients, which may still be "preferred"
   * @param tlsCa the path of a PEM file with the authorities to trust, or null for the system's
   */
  public record MySqlLogin(
      String id,
      String host,
      int port,
      String user,
      String tls,
      String tlsCa,
      List<MySqlTable> tables) {}

  /**
   * A table, or the shards of one.
   *
   * @param shards null for one table. Otherwise the database and the name are only for show
   * @param acceptsAllCascades any foreign key's action may change its rows unseen
   * @param acceptedCascades the names of the foreign keys whose actions may
   */
  public record MySqlTable(
      String database,
      String name,
      Shards shards,
      boolean acceptsAllCascades,
      List<String> acceptedCascades) {
    @Override
    public String toString() {
      return database + "." + name;
    }
  }
}
