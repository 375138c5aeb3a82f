package io.hudijoin.mysql;

import io.debezium.relational.Table;
import io.debezium.relational.history.HistoryRecord;
import io.debezium.relational.history.TableChanges;
import io.hudijoin.Refusal;
import java.io.IOException;
import java.util.regex.Pattern;
import org.apache.flink.cdc.connectors.mysql.source.utils.RecordUtils;
import org.apache.flink.cdc.debezium.history.FlinkJsonTableChangeSerializer;
import org.apache.kafka.connect.source.SourceRecord;

/** Stops the job at DDL that changes a table's rows or columns, since no row events tell of it. */
final class SchemaChanges {
  private static final Pattern NOT_KEYWORDS =
      Pattern.compile(
          "'(?:[^'\\\\]|\\\\.)*+'|\"(?:[^\"\\\\]|\\\\.)*+\"|`[^`]*+`|/\\*(?!!).*?\\*/|(?:--\\s|#)[^\\n"
              + "]*+",
          Pattern.DOTALL);

  private static final Pattern DESTRUCTIVE =
      Pattern.compile(
          "^\\s*(TRUNCATE|DROP\\s+TABLE|RENAME\\s+TABLE)\\b"
              + "|\\b(DROP|TRUNCATE|EXCHANGE|DISCARD|IMPORT)\\s+(PARTITION|TABLESPACE)\\b"
              + "|\\b(MODIFY|CHANGE|CONVERT\\s+TO|RENAME(?!\\s+(INDEX|KEY)\\b))\\b",
          Pattern.CASE_INSENSITIVE);

  private SchemaChanges() {}

  static void requireHarmless(SourceRecord change, CapturedTable table) throws IOException {
    HistoryRecord history = RecordUtils.getHistoryRecord(change);
    String ddl = history.document().getString(HistoryRecord.Fields.DDL_STATEMENTS);
    boolean harmless = !DESTRUCTIVE.matcher(NOT_KEYWORDS.matcher(ddl).replaceAll(" ")).find();
    for (TableChanges.TableChange each :
        new FlinkJsonTableChangeSerializer()
            .deserialize(history.document().getArray(HistoryRecord.Fields.TABLE_CHANGES), true)) {
      Table after = each.getTable();
      harmless &=
          after != null
              && after.retrieveColumnNames().equals(table.schema().names())
              && after.primaryKeyColumnNames().equals(table.schema().key());
    }
    if (!harmless) {
      throw new Refusal(
          "MySQL table %s was changed in a way that the job cannot follow: %s"
              .formatted(table.name(), ddl.strip()),
          Refusal.START_OVER);
    }
  }
}
