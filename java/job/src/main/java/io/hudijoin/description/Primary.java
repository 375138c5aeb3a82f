package io.hudijoin.description;

import java.io.Serializable;

/**
 * The server that is read now.
 *
 * @param base is added to its binlog positions, so that they rise through a failover. It is 0
 *     before the first
 */
public record Primary(String uuid, long base) implements Serializable {}
