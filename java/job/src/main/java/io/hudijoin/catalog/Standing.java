package io.hudijoin.catalog;

import io.hudijoin.error.Failure;

/**
 * How far a catalog has come with a table.
 *
 * @param commits how many of the table's commits it has taken in, or -1 before it has the table
 * @param current whether that is all there is
 * @param trouble why the last attempt has failed, or null
 * @param attempts how many have ended in this run, so that a new failure is told from an old one
 */
public record Standing(long commits, boolean current, Failure trouble, long attempts) {}
