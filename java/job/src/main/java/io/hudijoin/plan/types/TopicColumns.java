package io.hudijoin.plan.types;

import io.hudijoin.description.JobDescription.FromKafka;
import io.hudijoin.expression.Calculation;
import io.hudijoin.expression.Expression;
import io.hudijoin.expression.Step;
import io.hudijoin.plan.Faults;
import io.hudijoin.plan.Node;
import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import io.hudijoin.row.Schema;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** The columns that an author declared for a topic. */
public final class TopicColumns {
  /** Text from a topic is equal only to the very same text. */
  public static final String EXACT = "utf8mb4_0900_bin";

  private TopicColumns() {}

  public static Node.KafkaScan scan(String source, FromKafka topic, Expression.Compiler compiler) {
    Faults faults = new Faults("The topic " + topic.topic());
    RowType declared = parse(topic.schema(), faults);
    List<Column> columns = declared.getFields().stream().map(each -> column(each, faults)).toList();
    Schema schema = new Schema(columns, topic.key());
    for (String name :
        Stream.concat(topic.key().stream(), Stream.ofNullable(topic.orderBy())).toList()) {
      if (!schema.names().contains(name)) {
        throw faults.of(
            "has the key or order_by column " + name + ", which is not in its schema.",
            "use one of " + String.join(", ", schema.names()) + ".");
      }
    }
    for (String name : topic.key()) {
      if (Set.of(Kind.FLOAT, Kind.DOUBLE).contains(schema.column(name).kind())) {
        throw faults.of("has the inexact number " + name + " in its key.", "declare it DECIMAL.");
      }
    }
    if (topic.orderBy() != null && schema.column(topic.orderBy()).kind() == Kind.BYTES) {
      throw faults.of("is ordered by bytes.", "give order_by a number, a time or text.");
    }
    Calculation only =
        topic.only() == null
            ? null
            : filter(compiler.compile(topic.only(), columns), schema, faults);
    return new Node.KafkaScan(source, topic, declared, schema, only);
  }

  /** The digits after the second that were declared for a column of times. */
  public static int precision(Node.KafkaScan scan, Column column) {
    RowType declared = scan.declared();
    return LogicalTypeChecks.getPrecision(
        declared.getTypeAt(declared.getFieldIndex(column.name())));
  }

  private static Calculation filter(Expression condition, Schema schema, Faults faults) {
    if (condition.result().kind() != Kind.BOOLEAN) {
      throw faults.of(
          "has the condition \"%s\", which is not BOOLEAN.".formatted(condition.text()),
          "compare it with something, as in \"paid <> 0\".");
    }
    Schema key = schema.keeping(List.of());
    return new Calculation(schema, List.of(new Step(condition, true)), key.names(), key);
  }

  private static RowType parse(String columns, Faults faults) {
    try {
      return (RowType) DeclaredTypes.parse("ROW<" + columns.replaceAll("\\s+", " ") + ">");
    } catch (ValidationException e) {
      throw faults.of(
          "has a schema that Flink SQL does not accept: "
              + e.getMessage().lines().findFirst().orElseThrow(),
          "write it as \"id STRING, age INT\", with a name that is a keyword in `backticks`.");
    }
  }

  private static Column column(RowType.RowField field, Faults faults) {
    Column column = Column.holding(field.getName(), field.getType());
    if (field.getType().is(LogicalTypeRoot.TIME_WITHOUT_TIME_ZONE)) {
      return Column.of(field.getName(), Kind.TIME);
    } else if (column == null || column.kind() == Kind.ARRAY) {
      throw faults.of(
          "has the column %s of type %s, which a table cannot hold."
              .formatted(field.getName(), field.getType().asSummaryString()),
          "declare it STRING, which keeps nested JSON as text, or leave it out.");
    }
    return column.kind() == Kind.STRING ? column.collated(EXACT) : column;
  }
}
