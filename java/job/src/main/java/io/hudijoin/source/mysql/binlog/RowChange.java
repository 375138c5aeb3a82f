package io.hudijoin.source.mysql.binlog;

import io.hudijoin.source.mysql.table.TableName;
import io.hudijoin.source.mysql.values.RowImages.Image;

/**
 * A change of one row, as the binlog has it.
 *
 * @param table as the binlog spells it
 * @param before null for an insert
 * @param after null for a delete
 * @param foreignKeyChecks false if the session had turned them off, so that nothing cascaded
 * @param millis when its statement began
 */
public record RowChange(
    TableName table, Image before, Image after, boolean foreignKeyChecks, long millis) {}
