package io.hudijoin.mysql;

import io.debezium.relational.Table;
import io.debezium.relational.history.HistoryRecord;
import io.debezium.relational.history.TableChanges.TableChange;
import io.hudijoin.Refusal;
import java.io.IOException;
import java.util.regex.Pattern;
import org.apache.flink.cdc.connectors.mysql.source.utils.RecordUtils;
import org.apache.flink.cdc.debezium.history.FlinkJsonTableChangeSerializer;
import org.apache.kafka.connect.source.SourceRecord;

/** Stops the job at DDL that changes a table's rows or columns, since no row events tell of it. */
final class SchemaChanges {
  /** Strings, quoted names and comments. */
  private static final Pattern NOT_KEYWORDS =
      Pattern.compile(
          "'(?:[^'\\\\]|\\\\.)*+'|\"(?:[^\"\\\\]|\\\\.)*+\"|`[^`]*+`|/\\*(?!!).*?\\*/|(?:--\\s|#)[^\\n"
              + "]*+",
          Pattern.DOTALL);

  private static final Pattern DESTRUCTIVE =
      Pattern.compile(
          "\\b(TRUNCATE|MODIFY|CHANGE|CONVERT\\s+TO|(EXCHANGE|DISCARD|IMPORT)\\s+(PARTITION|TABLESPACE)"
              + "|(DROP|RENAME)(?!\\s+(INDEX|KEY|FOREIGN|CHECK|CONSTRAINT|DEFAULT)\\b))\\b",
          Pattern.CASE_INSENSITIVE);

  private SchemaChanges() {}

  static void requireHarmless(SourceRecord event, CapturedTable table) throws IOException {
    HistoryRecord history = RecordUtils.getHistoryRecord(event);
    String ddl = history.document().getString(HistoryRecord.Fields.DDL_STATEMENTS);
    boolean harmless = !isDestructive(ddl);
    for (TableChange change :
        new FlinkJsonTableChangeSerializer()
            .deserialize(history.document().getArray(HistoryRecord.Fields.TABLE_CHANGES), true)) {
      Table after = change.getTable();
      harmless &= after != null && after.primaryKeyColumnNames().equals(table.schema().key());
    }
    if (!harmless) {
      throw new Refusal(
          "MySQL table %s was changed in a way that the job cannot follow: %s"
              .formatted(table.name(), ddl.strip()),
          Refusal.START_OVER);
    }
  }

  static boolean isDestructive(String ddl) {
    return DESTRUCTIVE.matcher(NOT_KEYWORDS.matcher(ddl).replaceAll(" ")).find();
  }
}
