package io.hudijoin.description;

/**
 * A table that is not mirrored, why, and the fix.
 *
 * @param table qualified by its database. It is the database alone if nothing there matches
 * @param definition a checksum of the table's. A run tries again when that changes
 */
public record Skipped(String table, int definition, String found, String fix) {}
