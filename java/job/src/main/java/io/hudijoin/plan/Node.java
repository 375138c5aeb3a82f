package io.hudijoin.plan;

import io.hudijoin.description.JobDescription.FromHudi;
import io.hudijoin.description.JobDescription.FromKafka;
import io.hudijoin.description.JobDescription.FromMySql;
import io.hudijoin.description.JobDescription.Input;
import io.hudijoin.description.JobDescription.RejectedRecords;
import io.hudijoin.description.SourceTable;
import io.hudijoin.expression.Calculation;
import io.hudijoin.expression.Step;
import io.hudijoin.hudi.TableInfo;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.plan.types.TopicColumns;
import io.hudijoin.plan.visitors.Shapes;
import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import io.hudijoin.row.Schema;
import java.io.Serializable;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.RowType;

/**
 * A stream of keyed changes whose columns and key are known. Between a table's scans and its last
 * node no two columns have one name, so a join's schema also says what it takes from each input.
 */
public sealed interface Node permits Node.Scan, Node.Joined, Node.Calc, UnionAll {
  Schema schema();

  <R> R accept(Visitor<R> visitor);

  /** All that saved state depends on. A job resumes only while this text stays the same. */
  default String shape() {
    return accept(new Shapes());
  }

  default List<Node> inputs() {
    return List.of();
  }

  /** All that feed this node, and then itself. */
  default Stream<Node> walk() {
    return Stream.concat(inputs().stream().flatMap(Node::walk), Stream.of(this));
  }

  /** A case for each kind of node, with one for all kinds of scan. */
  interface Visitor<R> {
    R scan(Scan scan);

    R calc(Calc calc);

    R star(Star star);

    R pair(Pair pair);

    R grouping(Grouping grouping);

    R union(UnionAll union);
  }

  /** A node that reads from outside. Its source reports progress under that id. */
  sealed interface Scan extends Node {
    String source();

    /** What it reads, as the job's description names it. */
    Input origin();

    /** What it reads, as a message names it. */
    String name();

    /** Tells it from the other scans of its source. */
    default String id() {
      return source();
    }

    /** Names a table whose columns can change, whichever source reads it. */
    default Optional<String> tableId() {
      return Optional.empty();
    }

    default Optional<TableSpec> hudiTable() {
      return Optional.empty();
    }

    /** Whether one task puts out all its changes, from a log that a session can turn off. */
    default boolean isFromBinlog() {
      return false;
    }

    /** Whether a new source would give every row that the present one has given. */
    default boolean canReadAgain() {
      return true;
    }

    /** The sources whose progress is this node's. */
    default List<String> feeds() {
      return List.of(source());
    }

    @Override
    default <R> R accept(Visitor<R> visitor) {
      return visitor.scan(this);
    }
  }

  /** A node with state. It reports its counts under that id. */
  sealed interface Joined extends Node permits Star, Pair, Grouping {
    String id();
  }

  /** A MySQL table. All tables of a server have one source. */
  record MySqlScan(
      String source, FromMySql origin, String serverUuid, SourceTable table, Schema schema)
      implements Scan {
    @Override
    public String name() {
      return table.database() + "." + table.name();
    }

    @Override
    public String id() {
      return source + "/" + name() + origin.variant();
    }

    @Override
    public Optional<String> tableId() {
      return Optional.of(name() + origin.variant() + " of " + serverUuid);
    }

    @Override
    public boolean isFromBinlog() {
      return true;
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
    public Input origin() {
      return topic;
    }

    @Override
    public String name() {
      return topic.topic();
    }

    @Override
    public boolean canReadAgain() {
      return false;
    }
  }

  /** The records that did not parse. It has no source of its own, but those in {@code feeds}. */
  record Rejects(String source, String name, List<String> feeds) implements Scan {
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
    public Input origin() {
      return new RejectedRecords(name);
    }

    @Override
    public boolean canReadAgain() {
      return false;
    }
  }

  /**
   * A Hudi table.
   *
   * @param writer the table's name in this job, or null if another job writes it
   */
  record HudiScan(String source, String path, String writer, Schema schema) implements Scan {
    public TableSpec forReading() {
      TableInfo info =
          writer == null ? TableInfo.findAny(path).orElseThrow() : TableInfo.planned(path);
      return TableSpec.forReading(path, info.with(schema));
    }

    @Override
    public Input origin() {
      return new FromHudi(path);
    }

    @Override
    public String name() {
      return path;
    }

    @Override
    public Optional<String> tableId() {
      return Optional.of(path);
    }

    @Override
    public Optional<TableSpec> hudiTable() {
      return Optional.of(forReading());
    }
  }

  /**
   * Stands for all inputs of a paused table, and gives no row. The table's sink keeps its state.
   */
  record Paused(String source, String name, Schema schema) implements Scan {
    public static String id(String table) {
      return "paused:" + table;
    }

    @Override
    public Input origin() {
      return new FromHudi(name);
    }

    @Override
    public List<String> feeds() {
      return List.of();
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

    /** The input's column, with the prefix, or the step's that one of its own columns is. */
    public String pickedAs(String column) {
      return picked.get(schema.names().indexOf(column));
    }

    /** The input's columns that it picks or computes with, by the input's names. */
    public List<String> reads() {
      Set<String> read = new HashSet<>(picked);
      steps.forEach(step -> read.addAll(step.reads()));
      return inInput(read);
    }

    /** The input's columns of which some of its own are copies. Other names are passed over. */
    public List<String> origins(List<String> columns) {
      return inInput(
          columns.stream().filter(schema.names()::contains).map(this::pickedAs).toList());
    }

    private List<String> inInput(Collection<String> names) {
      return input.schema().names().stream().filter(name -> names.contains(prefix + name)).toList();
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
    public <R> R accept(Visitor<R> visitor) {
      return visitor.calc(this);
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
    public <R> R accept(Visitor<R> visitor) {
      return visitor.star(this);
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
  }

  /** Any other join, of a left and a right side. Its key is a column of its own. */
  record Pair(String id, List<Side> sides, Schema schema) implements Joined {
    /** The name that its author knows the key by. */
    public static final String KEY = "_key";

    /** {@code outer} says that a row stays without a partner. */
    public record Side(Node input, List<Term> on, boolean outer) {}

    @Override
    public List<Node> inputs() {
      return sides.stream().map(Side::input).toList();
    }

    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.pair(this);
    }
  }
}
