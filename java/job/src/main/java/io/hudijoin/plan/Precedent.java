package io.hudijoin.plan;

import java.util.Collection;
import java.util.List;

/**
 * What earlier runs have settled for a table.
 *
 * @param choices null for a table that is planned from its sources as they are
 * @param sources the ids of those that it goes on from. Any other is one of its generation
 * @param standIns the folders of the mirrors that it reads in place of their topics, among others
 */
public record Precedent(
    Mode mode, int generation, Choices choices, Collection<String> sources, List<String> standIns) {
  public static final Precedent NONE = new Precedent(Mode.LOADING, 0, null, List.of(), List.of());

  /** How the table treats what its sources have gained since: columns, and unique indexes. */
  public enum Mode {
    /** It passes over them. */
    AS_DEPLOYED,
    /** It takes them if a refill would lose no row. */
    FOLLOWING,
    /** It takes them, since it is loaded anyway. */
    LOADING,
    /** It keeps the rows that it has, and reads nothing. */
    PAUSED
  }

  /** The id of its source for a server. */
  String source(String server) {
    return sources.stream()
        .filter(id -> Plan.withoutGeneration(id).equals(server))
        .findAny()
        .orElse(Plan.inGeneration(server, generation));
  }
}
