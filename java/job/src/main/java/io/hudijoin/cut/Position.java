package io.hudijoin.cut;

/**
 * A place between two transactions of a MySQL server's binlog.
 *
 * @param source the id of the Flink source that stood there
 * @param server as host:port
 * @param gtids the transactions before it, or null unless each has a GTID
 * @param time when the last of those was committed, by MySQL's clock and in milliseconds since
 *     1970. Null until the source has read one
 */
public record Position(
    String source, String server, String file, long offset, String gtids, Long time) {
  boolean isAt(Position other) {
    return file.equals(other.file) && offset == other.offset;
  }
}
