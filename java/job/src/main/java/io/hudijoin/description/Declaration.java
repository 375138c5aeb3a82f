package io.hudijoin.description;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;

/**
 * What a SQL script says of the tables of one INSERT. The planner holds it against what they are.
 *
 * @param line of the INSERT
 * @param sources one for each table that the input reads, from left to right
 */
public record Declaration(String file, int line, Table sink, List<Table> sources) {
  /**
   * A CREATE TABLE.
   *
   * @param key empty if none is declared
   * @param utc whether its server's time zone is declared to be UTC
   * @param zone any other time zone that is declared for its server, or null
   * @param shard if it stands for many tables, the METADATA columns that tell them apart, or null
   */
  public record Table(
      String name,
      int line,
      List<Field> columns,
      List<String> key,
      boolean utc,
      @JsonInclude(JsonInclude.Include.NON_NULL) String zone,
      @JsonInclude(JsonInclude.Include.NON_NULL) List<String> shard) {
    public Table(String name, int line, List<Field> columns, List<String> key) {
      this(name, line, columns, key, false, null, null);
    }
  }

  /**
   * A column.
   *
   * @param type in Flink SQL. Empty where CREATE TABLE AS leaves it to an expression
   * @param from in a sink, the declared type of the column that fills it; null for an expression
   */
  public record Field(String name, int line, String type, String from) {}
}
