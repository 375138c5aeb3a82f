package io.hudijoin.plan;

import io.hudijoin.description.JobDescription.FromKafka;
import io.hudijoin.description.JobDescription.SourceTable;
import io.hudijoin.expression.Calculation;
import io.hudijoin.expression.Step;
import io.hudijoin.plan.types.TopicColumns;
import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import io.hudijoin.row.Schema;
import java.io.Serializable;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.RowType;

/**
 * A stream of keyed changes whose columns and key are known. Between a table's scans and its last
 * node no two columns have one name, so a join's schema also says what it takes from each input.
 */
public sealed interface Node {
  Schema schema();

  /** All that saved state depends on. A job resumes only while this text stays the same. */
  String shape();

  default List<Node> inputs() {
    return List.of();
  }

  /** All that feed this node, and then itself. */
  default Stream<Node> walk() {
    return Stream.concat(inputs().stream().flatMap(Node::walk), Stream.of(this));
  }

  /** A node that reads from outside. Its source reports progress under that id. */
  sealed interface Scan extends Node {
    String source();

    /** The sources whose progress is this node's. */
    default List<String> feeds() {
      return List.of(source());
    }
  }

  /** A node with state. It reports its counts under that id. */
  sealed interface Joined extends Node {
    String id();

    /** Part of the shape, since state from before had such a key cut to a whole number. */
    default String floatKeys() {
      return inputs().stream().anyMatch(input -> input.schema().hasFloatInKey())
          ? " with exact float keys"
          : "";
    }
  }

  /** A MySQL table. All tables of a server have one source. */
  record MySqlScan(String source, String serverUuid, SourceTable table, Schema schema)
      implements Scan {
    public String name() {
      return table.database() + "." + table.name();
    }

    @Override
    public String shape() {
      return name() + " of " + source + " (server " + serverUuid + ")";
    }
  }

  /**
   * A Kafka topic.
   *
   * @param declared the types as the author gave them
   * @param only turns a version that is to be passed over into a delete; null if none is
   */
  record KafkaScan(
      String source, FromKafka topic, RowType declared, Schema schema, Calculation only)
      implements Scan, Serializable {
    @Override
    public String shape() {
      return source
          + " as "
          + schema
          + (topic.orderBy() == null ? "" : " by " + topic.orderBy())
          + (only == null ? "" : " if " + topic.only());
    }
  }

  /** The records that did not parse. It has no source of its own, but those in {@code feeds}. */
  record Rejects(String source, List<String> feeds) implements Scan {
    public static final Schema COLUMNS =
        new Schema(
            List.of(
                Column.of("topic", Kind.STRING).collated(TopicColumns.EXACT),
                Column.of("kafka_partition", Kind.INT),
                Column.of("kafka_offset", Kind.BIGINT),
                Column.of("kafka_time", Kind.TIMESTAMP),
                Column.of("cause", Kind.STRING).collated(TopicColumns.EXACT),
                Column.of("record", Kind.BYTES)),
            List.of("topic", "kafka_partition", "kafka_offset"));

    @Override
    public Schema schema() {
      return COLUMNS;
    }

    @Override
    public String shape() {
      return source;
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
      return source;
    }
  }

  /**
   * Any number of select and where.
   *
   * @param prefix goes before the name of each of the input's columns
   * @param picked for each column of the schema, the input's or a step's that it is
   */
  record Calc(
      String id, Node input, String prefix, List<Step> steps, List<String> picked, Schema schema)
      implements Node {
    public Calculation calculation() {
      return new Calculation(input.schema().renamed(prefix::concat), steps, picked, schema);
    }

    /** The input's columns that it picks or computes with, by the input's names. */
    public List<String> reads() {
      Set<String> read = new HashSet<>(picked);
      steps.forEach(step -> read.addAll(step.reads()));
      return input.schema().names().stream().filter(name -> read.contains(prefix + name)).toList();
    }

    /** Whether each of its columns is the input's of that name, and it has all the input's rows. */
    boolean onlyPicks() {
      return steps.isEmpty() && picked.equals(schema.renamed(prefix::concat).names());
    }

    @Override
    public List<Node> inputs() {
      return List.of(input);
    }

    @Override
    public String shape() {
      return input.shape()
          + (steps.isEmpty() ? "" : " " + steps)
          + (picked.equals(schema.names()) ? "" : " " + picked)
          + " as "
          + schema;
    }
  }

  /**
   * A driving table joined to the tables that it looks up. Its key is the driver's.
   *
   * @param ttlMillis of driving rows; 0 for none
   * @param repairs rows retire somewhere in it, and those that go stale are repaired
   */
  record Star(
      String id, Node driver, List<Arm> arms, long ttlMillis, boolean repairs, Schema schema)
      implements Joined {
    /**
     * Whether the arm's rows can go straight to the assembler: both sides are joined on their whole
     * primary keys, byte for byte. Under a TTL they cannot, since only a link remembers
     * retirements.
     */
    public boolean shares(Arm arm) {
      return ttlMillis == 0
          && arm.ttlMillis == 0
          && arm.exact()
          && Stream.concat(arm.from.stream(), arm.to.stream()).noneMatch(Term::asNumber)
          && arm.from.stream().map(Term::column).toList().equals(driver.schema().key());
    }

    /** The inputs whose retired rows are read back from a mirror. */
    Stream<Node> repaired() {
      Stream<Node> retiring =
          Stream.concat(
              Stream.ofNullable(ttlMillis > 0 ? driver : null),
              arms.stream().filter(arm -> arm.ttlMillis > 0).map(Arm::input));
      return repairs ? retiring : Stream.empty();
    }

    @Override
    public List<Node> inputs() {
      return Stream.concat(Stream.of(driver), arms.stream().map(Arm::input)).toList();
    }

    @Override
    public String shape() {
      return "%s(%s)%s%s%s as %s%s"
          .formatted(
              id,
              driver.shape(),
              ttlMillis > 0 ? " with ttl" : "",
              arms.stream().map(Arm::shape).collect(Collectors.joining()),
              repairs ? " repaired" : "",
              schema.names(),
              floatKeys());
    }
  }

  /**
   * A looked-up table of a star.
   *
   * @param from the driver's join columns
   * @param to this table's, in the same order; no two of its rows agree in them
   * @param ttlMillis of its rows; 0 for none
   */
  record Arm(Node input, List<Term> from, List<Term> to, boolean required, long ttlMillis) {
    public boolean onPrimaryKey() {
      return to.stream()
          .map(Term::column)
          .collect(Collectors.toSet())
          .equals(Set.copyOf(input.schema().key()));
    }

    /** Whether a join key belongs to one primary key for good. */
    public boolean exact() {
      return onPrimaryKey() && to.stream().allMatch(Term::isExact);
    }

    public Arm with(Node newInput, boolean newRequired) {
      return new Arm(newInput, from, to, newRequired, ttlMillis);
    }

    String shape() {
      return " %s join (%s)%s on %s = %s"
          .formatted(
              required ? "inner" : "left",
              input.shape(),
              ttlMillis > 0 ? " with ttl" : "",
              from,
              to);
    }
  }

  /** Any other join, of a left and a right side. Its key is a column of its own. */
  record Pair(String id, List<Side> sides, Schema schema) implements Joined {
    /** {@code outer} says that a row stays without a partner. */
    public record Side(Node input, List<Term> on, boolean outer) {
      String shape() {
        return (outer ? "outer (" : "(") + input.shape() + ") on " + on;
      }
    }

    @Override
    public List<Node> inputs() {
      return sides.stream().map(Side::input).toList();
    }

    @Override
    public String shape() {
      return id
          + " pairs "
          + sides.stream().map(Side::shape).toList()
          + " as "
          + schema.names()
          + floatKeys();
    }
  }
}
