package io.hudijoin.sql.query;

import static org.apache.flink.table.utils.EncodingUtils.escapeIdentifier;

import io.hudijoin.description.Declaration;
import io.hudijoin.description.JobDescription.FromKafka;
import io.hudijoin.description.JobDescription.Input;
import io.hudijoin.description.JobDescription.Select;
import io.hudijoin.sql.query.Relation.Filter;
import io.hudijoin.sql.query.Relation.Ranked;
import io.hudijoin.sql.query.Relation.Scan;
import io.hudijoin.sql.query.Value.Field;
import io.hudijoin.sql.script.ScriptError;
import io.hudijoin.sql.table.HudiConnector;
import io.hudijoin.sql.table.KafkaConnector;
import io.hudijoin.sql.table.MySqlConnector;
import io.hudijoin.sql.table.Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Describes the tables that one INSERT reads. A topic that has no key or no order of its own takes
 * that of the sink. Among fields, null stands for an expression.
 */
final class ScanBuilder {
  private static final Pattern LITERAL_OR_NAME = Pattern.compile("'[^']*'|(?:`[^`]*`)+");

  private final List<Field> key;
  private final Value ordering;
  private final List<Declaration.Table> sources = new ArrayList<>();
  private boolean usesOrdering;

  /**
   * @param key what fills each column of the sink's key
   * @param ordering what fills the sink's ordering column, or null if it has none
   */
  ScanBuilder(List<Field> key, Value ordering) {
    this.key = key;
    this.ordering = ordering;
  }

  /** The tables that have been read, from left to right. */
  List<Declaration.Table> sources() {
    return sources;
  }

  /** Whether the sink's ordering column has been of use. */
  boolean usesOrdering() {
    return usesOrdering;
  }

  /** Of a topic with no key, the partition is the key, and the order is that of its versions. */
  Input newestRecords(Ranked ranked, Scan scan, String only) {
    Ranked.Order order = ranked.order().get(0);
    String orderBy = scan.columns().get(order.field());
    List<String> by = ranked.key().stream().map(scan.columns()::get).toList();
    FromKafka topic =
        new KafkaConnector(scan.table()).read(by, orderBy, overColumns(only, scan), sources);
    if (ranked.order().size() > 1
        || !order.descending()
        || !Objects.equals(orderBy, topic.orderBy())) {
      throw new ScriptError(
          ranked.line(),
          scan.table() + " has no key, so ROW_NUMBER() can only keep its newest records.",
          "ORDER BY one column DESC, with no other in 'hudijoin.order-by'. Or declare a PRIMARY KEY"
              + " that tells its records apart.");
    }
    return fields(scan, topic);
  }

  /**
   * @param only a condition on a topic's records, or null
   * @param direct whether each of the sink's rows has one of the table's, and not a group of them
   */
  Input read(Scan scan, String only, boolean direct) {
    boolean inherits = direct && !key.isEmpty();
    Table table = scan.table();
    Input source =
        switch (table.connector()) {
          case "mysql-cdc" -> MySqlConnector.read(table, scan.columns().values(), sources);
          case "hudi" -> new HudiConnector(table).read(sources);
          case "kafka", "upsert-kafka" ->
              new KafkaConnector(table)
                  .read(
                      topicKey(scan, inherits),
                      inherits ? topicOrdering(scan) : null,
                      overColumns(only, scan),
                      sources);
          default ->
              throw new ScriptError(
                  scan.line(),
                  table + " has the connector '" + table.connector() + "', which cannot be read.",
                  "use 'mysql-cdc', 'kafka', 'upsert-kafka' or 'hudi'.");
        };
    return fields(scan, source);
  }

  private static Input fields(Scan scan, Input source) {
    Table table = scan.table();
    if (scan.columns().isEmpty()) {
      throw new ScriptError(table.line(), table + " has no columns.", "list them.");
    }
    List<Select.Item> items = new ArrayList<>();
    for (Field field : scan.columns().keySet()) {
      String column = scan.columns().get(field);
      // MySQL's BOOLEAN is a TINYINT.
      boolean cast = table.connector().equals("mysql-cdc") && field.type().equals("BOOLEAN");
      String text = cast ? "CAST(" + escapeIdentifier(column) + " AS BOOLEAN)" : column;
      items.add(new Select.Item(field.name(), text));
    }
    return new Select(source, items);
  }

  /** A text with the table's own names for the scan's fields. What is in 'quotes' stays. */
  private static String overColumns(String text, Scan scan) {
    if (text == null) {
      return null;
    }
    Map<String, String> names = new HashMap<>();
    scan.columns()
        .forEach((field, it) -> names.put(escapeIdentifier(field.name()), escapeIdentifier(it)));
    return LITERAL_OR_NAME
        .matcher(text)
        .replaceAll(it -> Matcher.quoteReplacement(names.getOrDefault(it.group(), it.group())));
  }

  private List<String> topicKey(Scan scan, boolean inherits) {
    if (!scan.table().key().isEmpty()) {
      return scan.table().key();
    } else if (!inherits) {
      String found = scan.table() + " has no key that tells its records apart.";
      throw new ScriptError(scan.line(), found, "declare a PRIMARY KEY on it.");
    } else if (!scan.fields().containsAll(key)) {
      throw new ScriptError(
          scan.line(),
          scan.table()
              + " has no key, and the key of the table that is written is not made of its columns"
              + " as they are.",
          "declare a PRIMARY KEY on it.");
    }
    return key.stream().map(scan.columns()::get).toList();
  }

  private String topicOrdering(Scan scan) {
    if (ordering == null
        || ordering.reads().isEmpty()
        || !scan.fields().containsAll(key)
        || !scan.fields().containsAll(ordering.reads())) {
      return null;
    } else if (ordering.field() == null) {
      throw new ScriptError(
          ordering.line(),
          "The column that orders the versions of a key is computed, and only a column of the topic"
              + " can.",
          "name one that is selected as it is in 'precombine.field', or 'no_precombine'.");
    }
    usesOrdering = true;
    return scan.columns().get(ordering.field());
  }

  /** Flink passes over a record that fails a filter. Here it would delete its key's row. */
  void requireRows(Filter filter) {
    Set<Field> reads = new HashSet<>();
    filter.conditions().forEach(condition -> reads.addAll(condition.reads()));
    reads.removeAll(key);
    for (Scan scan : filter.all(Scan.class)) {
      if (KafkaConnector.onlyAppends(scan.table())
          && scan.fields().stream().anyMatch(reads::contains)) {
        throw new ScriptError(
            filter.conditions().get(0).line(),
            "A condition filters the records of %s after a join. Flink would pass over one that fails it, and here it would delete its key's row."
                .formatted(scan.table().name()),
            "if the newest record of a key is to decide, declare that PRIMARY KEY on the Kafka"
                + " table.");
      }
    }
  }
}
