package io.hudijoin.plan;

/**
 * What earlier runs have settled for a table.
 *
 * @param choices null for a table that is planned from its sources as they are
 * @param gainsColumns whether it takes the columns that its sources have gained since
 * @param paused whether it keeps the rows that it has, and reads nothing
 */
public record Precedent(int generation, Choices choices, boolean gainsColumns, boolean paused) {
  public static final Precedent NONE = new Precedent(0, null, false, false);
}
