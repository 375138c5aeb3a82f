package io.hudijoin.description;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.hudijoin.description.catalog.Registration;
import io.hudijoin.error.Cause;
import java.io.Serializable;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A job as its author described it, with the columns that were found in MySQL. It is stored in the
 * job's record, and holds no secret: passwords travel beside it, by server id.
 *
 * @param state the folder of the job's record
 * @param options Flink options
 * @param estimatedRows MySQL's guess for each table, as "server id/database.table"
 * @param refillRate the most rows a second that a refill or a backfill reads from a server, or null
 * @param skipped the tables that a mirror() matches, and that the job cannot write
 */
public record JobDescription(
    int version,
    String name,
    String state,
    long commitEveryMillis,
    int parallelism,
    Map<String, String> options,
    List<Server> servers,
    List<Write> writes,
    Map<String, Long> estimatedRows,
    @JsonInclude(JsonInclude.Include.NON_NULL) Integer refillRate,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Skipped> skipped) {
  private static final int VERSION = 1;

  public JobDescription {
    skipped = skipped == null ? List.of() : skipped;
  }

  void requireKnownVersion() {
    if (version != VERSION) {
      throw Cause.LATER_FORMAT.refusal(
          "The job description has version " + version + ", and this jar reads " + VERSION + ".",
          "install hudijoin again, so that its Python package and its jar match.");
    }
  }

  /** The same job, on these servers. */
  public JobDescription with(List<Server> found, Map<String, Long> rows) {
    return new JobDescription(
        version,
        name,
        state,
        commitEveryMillis,
        parallelism,
        options,
        found,
        writes,
        rows,
        refillRate,
        skipped);
  }

  /** The same job, once its mirror() calls have been turned into writes. */
  public JobDescription writing(List<Write> all, List<Skipped> leftOut) {
    return new JobDescription(
        version,
        name,
        state,
        commitEveryMillis,
        parallelism,
        options,
        servers,
        all,
        estimatedRows,
        refillRate,
        leftOut);
  }

  /**
   * The table that holds a topic as it is, and so keeps what Kafka deletes, unless it is the
   * reader.
   */
  public Optional<Write> mirrorOf(Input topic, Write reader) {
    return writes.stream()
        .filter(write -> write.input().equals(topic) && write.declared() == null)
        .filter(write -> !reader.input().equals(topic))
        .min(Comparator.comparing(Write::name));
  }

  /**
   * Whether all rows that a table is made from are kept elsewhere too, for as long as they exist.
   */
  public boolean canReadAgain(Write write) {
    return write
        .input()
        .leaves()
        .allMatch(
            leaf ->
                leaf instanceof FromKafka
                    ? mirrorOf(leaf, write).isPresent()
                    : !(leaf instanceof RejectedRecords));
  }

  /** {@code table} is qualified by its database. */
  public long rowsOf(String server, String table) {
    return estimatedRows.getOrDefault(server + "/" + table, 0L);
  }

  /** Such a job spends fewer threads and files on each. */
  public boolean hasManyTables() {
    return writes.size() > 16;
  }

  /**
   * A MySQL server and the tables that the job reads from it.
   *
   * @param uuid that of the server which the job first read. It stays through failovers
   */
  public record Server(
      String id,
      String uuid,
      Primary primary,
      String host,
      int port,
      String user,
      Access access,
      List<SourceTable> tables) {
    /** A job record of format 1 has followed no failover. */
    public Server {
      primary = primary == null ? new Primary(uuid, 0) : primary;
    }
  }

  /**
   * The tables that are read as one.
   *
   * @param databases a regular expression
   * @param tables a regular expression
   * @param column holds the name of a row's table. It is among the columns, and first in the key
   */
  public record Shards(String databases, String tables, String column) {}

  /** A row of information_schema.COLUMNS. */
  public record SourceColumn(
      String name, String dataType, boolean unsigned, int precision, int scale, String collation) {}

  /**
   * A Hudi table to keep equal to a stream.
   *
   * @param key the key that the author expects, or null
   * @param buckets null for the default
   * @param options Hudi options
   * @param declared null unless it comes from a SQL script
   * @param softDelete the column that marks a deleted row, or null if such a row goes
   * @param tableVersion the Hudi table version to create it with, or null for the default
   * @param compactWithinMillis how long Parquet alone may lack a change, or null for the default
   * @param catalog null unless it is registered in one
   */
  public record Write(
      String name,
      String database,
      String path,
      Input input,
      List<String> key,
      boolean copyOnWrite,
      List<String> partitionBy,
      Integer buckets,
      boolean compaction,
      long retainMillis,
      Map<String, String> options,
      Declaration declared,
      @JsonInclude(JsonInclude.Include.NON_NULL) String softDelete,
      @JsonInclude(JsonInclude.Include.NON_NULL) Integer tableVersion,
      @JsonInclude(JsonInclude.Include.NON_NULL) Long compactWithinMillis,
      @JsonInclude(JsonInclude.Include.NON_NULL) Registration catalog) {
    /** Whether it has log files, and they are merged into Parquet. */
    public boolean compacts() {
      return compaction && !copyOnWrite;
    }
  }

  /** A stream of keyed changes. */
  @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
  @JsonSubTypes({
    @JsonSubTypes.Type(value = FromMySql.class, name = "mysql"),
    @JsonSubTypes.Type(value = FromKafka.class, name = "kafka"),
    @JsonSubTypes.Type(value = RejectedRecords.class, name = "rejects"),
    @JsonSubTypes.Type(value = FromHudi.class, name = "hudi"),
    @JsonSubTypes.Type(value = Join.class, name = "join"),
    @JsonSubTypes.Type(value = Select.class, name = "select"),
    @JsonSubTypes.Type(value = Where.class, name = "where"),
    @JsonSubTypes.Type(value = Drop.class, name = "drop"),
    @JsonSubTypes.Type(value = Group.class, name = "group"),
    @JsonSubTypes.Type(value = Latest.class, name = "latest"),
    @JsonSubTypes.Type(value = Union.class, name = "union")
  })
  public sealed interface Input
      permits FromKafka, RejectedRecords, FromMySql, FromHudi, Join, Unary, Union {
    /** All that feed it, and then itself. */
    default Stream<Input> walk() {
      return Stream.concat(inputs().stream().flatMap(Input::walk), Stream.of(this));
    }

    /** The tables and topics that it is made from. */
    default Stream<Input> leaves() {
      return walk().filter(input -> input.inputs().isEmpty());
    }

    /** Whether one of its joins has a TTL. */
    default boolean retires() {
      return walk()
          .anyMatch(it -> it instanceof Join join && join.ttlMillis + join.rightTtlMillis > 0);
    }

    /** From left to right. */
    default List<Input> inputs() {
      return List.of();
    }

    /** The same operation, on what each of its inputs is changed into. */
    default Input over(UnaryOperator<Input> change) {
      return this;
    }
  }

  /**
   * The records of a Kafka topic.
   *
   * @param login the id under which its client properties travel, beside the passwords
   * @param schema columns and types in Flink SQL
   * @param start earliest, latest, group, or milliseconds since 1970
   * @param options of the format
   * @param rejects the table for records that do not parse, or null
   * @param only a condition in Flink SQL, or null. A version that fails it is passed over
   */
  public record FromKafka(
      String login,
      String servers,
      String topic,
      String format,
      String schema,
      List<String> key,
      String orderBy,
      String group,
      String start,
      Map<String, String> options,
      String rejects,
      String only)
      implements Input, Serializable {}

  /** The records that do not parse, of all topics that name this table for them. */
  public record RejectedRecords(String table) implements Input {}

  /**
   * The changes of a MySQL table.
   *
   * @param metadata the columns to add after the table's own, and what each holds
   */
  public record FromMySql(
      String server,
      String database,
      String table,
      @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, String> metadata)
      implements Input {
    /** When the binlog says that a row last changed. It is NULL in a row that a query has read. */
    public static final String OP_TS = "op_ts";

    public static final String DATABASE_NAME = "database_name";
    public static final String TABLE_NAME = "table_name";

    public FromMySql {
      metadata = metadata == null ? Map.of() : metadata;
    }

    public FromMySql(String server, String database, String table) {
      this(server, database, table, null);
    }

    public FromMySql plain() {
      return new FromMySql(server, database, table);
    }

    /** The columns whose values MySQL cannot tell again. */
    public List<String> timeColumns() {
      return metadata.keySet().stream().filter(name -> metadata.get(name).equals(OP_TS)).toList();
    }

    /** Ends an id, to tell the streams of one table apart. It is empty without metadata. */
    public String variant() {
      String listed =
          metadata.entrySet().stream()
              .map(each -> each.getKey() + "=" + each.getValue())
              .collect(Collectors.joining(","));
      return listed.isEmpty() ? "" : "+" + Integer.toHexString(listed.hashCode());
    }
  }

  /** The changes of a Hudi table. */
  public record FromHudi(String path) implements Input {}

  /**
   * A join of two streams.
   *
   * @param on left column to right column
   * @param take new name to right column, or null for the default
   * @param collate the collation for text, or null for the one that MySQL would choose
   * @param ttlMillis of the left side's rows; 0 for none
   * @param prefix goes before the name of each column that is taken, or is null
   */
  public record Join(
      Input left,
      Input right,
      String how,
      Map<String, String> on,
      Map<String, String> take,
      String collate,
      long ttlMillis,
      long rightTtlMillis,
      String onStale,
      @JsonInclude(JsonInclude.Include.NON_NULL) String prefix)
      implements Input {
    public Join(
        Input left,
        Input right,
        String how,
        Map<String, String> on,
        Map<String, String> take,
        String collate,
        long ttlMillis,
        long rightTtlMillis,
        String onStale) {
      this(left, right, how, on, take, collate, ttlMillis, rightTtlMillis, onStale, null);
    }

    @Override
    public List<Input> inputs() {
      return List.of(left, right);
    }

    @Override
    public Input over(UnaryOperator<Input> change) {
      return new Join(
          change.apply(left),
          change.apply(right),
          how,
          on,
          take,
          collate,
          ttlMillis,
          rightTtlMillis,
          onStale,
          prefix);
    }
  }

  /** An operation on one stream. */
  public sealed interface Unary extends Input permits Select, Where, Drop, Group, Latest {
    Input input();

    @Override
    default List<Input> inputs() {
      return List.of(input());
    }
  }

  /** Some columns of a stream, and new ones. A named one takes the place of the same in "*". */
  public record Select(Input input, List<Item> columns) implements Unary {
    /** A column, "*" or a Flink SQL expression. Only the last needs a name. */
    public record Item(String name, String expression) {}

    @Override
    public Input over(UnaryOperator<Input> change) {
      return new Select(change.apply(input), columns);
    }
  }

  /** The rows of a stream for which a Flink SQL expression is TRUE. */
  public record Where(Input input, String condition) implements Unary {

    @Override
    public Input over(UnaryOperator<Input> change) {
      return new Where(change.apply(input), condition);
    }
  }
}
