package io.hudijoin.plan;

import io.hudijoin.description.JobDescription.SourceTable;
import io.hudijoin.row.Schema;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A stream of keyed changes whose columns and key are known. */
public sealed interface Node {
  Schema schema();

  /** All that saved state depends on. A job resumes only while this text stays the same. */
  String shape();

  /** This node and all that feed it. */
  default Stream<Node> walk() {
    return Stream.of(this);
  }

  /** A node that reads from outside. Its source reports progress under that id. */
  sealed interface Scan extends Node {
    String source();
  }

  /** A MySQL table. All tables of a server have one source. */
  record MySqlScan(String source, String serverUuid, SourceTable table, Schema schema)
      implements Scan {
    public String name() {
      return table.database() + "." + table.name();
    }

    @Override
    public String shape() {
      return name() + " of " + source + " (server " + serverUuid + ") " + schema;
    }
  }

  /**
   * A Hudi table.
   *
   * @param writer the table's name in this job, or null if another job writes it
   */
  record HudiScan(String source, String path, String writer, Schema schema) implements Scan {
    @Override
    public String shape() {
      return source + " " + schema;
    }
  }

  /**
   * A driving table joined to the tables that it looks up. Its key is the driver's.
   *
   * @param ttlMillis 0 for none
   */
  record Star(String id, Node driver, List<Arm> arms, long ttlMillis, Schema schema)
      implements Node {
    @Override
    public String shape() {
      return driver.shape()
          + arms.stream().map(Arm::shape).collect(Collectors.joining())
          + (ttlMillis > 0 ? " with ttl" : "")
          + " as "
          + schema.names();
    }

    @Override
    public Stream<Node> walk() {
      Stream<Node> inputs = Stream.concat(Stream.of(driver), arms.stream().map(Arm::input));
      return Stream.concat(inputs.flatMap(Node::walk), Stream.of(this));
    }
  }

  /**
   * A looked-up table of a star.
   *
   * @param from the driver's join columns
   * @param to this table's, in the same order; together they are its primary key
   * @param shared {@code from} is the driver's primary key, in its order
   * @param taken this table's columns that the result gets
   */
  record Arm(
      Node input,
      List<String> from,
      List<String> to,
      boolean required,
      boolean shared,
      List<String> taken) {
    String shape() {
      return (required ? " inner" : " left")
          + " join ("
          + input.shape()
          + ") on "
          + from
          + " = "
          + to
          + " take "
          + taken;
    }
  }
}
