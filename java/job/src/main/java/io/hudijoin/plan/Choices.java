package io.hudijoin.plan;

import io.hudijoin.row.Column;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What a table's plan took from the definitions that its sources had. It is stored with the job, so
 * that DDL which changes none of the table's rows does not change its plan either.
 *
 * @param columns those that the table has seen, by the {@link Node.Scan#tableId} of each source
 * @param pairs the numbers of the joins that are pairs. Each is numbered before its inputs, from 1
 * @param uncast the columns of a script's table that kept their source's type, being unique
 */
public record Choices(Map<String, List<Column>> columns, Set<Integer> pairs, Set<String> uncast) {}
