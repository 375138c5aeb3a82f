package io.hudijoin.source.kafka;

import io.hudijoin.description.JobDescription.FromKafka;
import io.hudijoin.error.Cause;
import io.hudijoin.plan.Node;
import io.hudijoin.row.Rows;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;

/** The rows of a rejects table for a topic's bad records. */
public final class Rejects {
  private static final String SUBJECT = "The record ";
  private static final int PARTITION = 1;
  private static final int OFFSET = 2;
  private static final int CAUSE = 4;

  private final FromKafka topic;
  private final Rows rows = new Rows(Node.Rejects.COLUMNS.columns());

  public Rejects(Node.KafkaScan scan) {
    topic = scan.topic();
  }

  public byte[] row(Received record, String cause) {
    Object[] values = {
      StringData.fromString(topic.topic()),
      record.partition(),
      record.offset(),
      TimestampData.fromEpochMillis(record.millis()),
      StringData.fromString(SUBJECT + cause),
      record.value()
    };
    return rows.pack(values, false);
  }

  /** The row to write. With no table for it, the job stops. */
  public RowData admit(byte[] packed) {
    RowData row = rows.view(packed);
    if (topic.rejects() == null) {
      String cause = row.getString(CAUSE).toString().substring(SUBJECT.length());
      String found =
          "The record at offset %d of partition %d of the topic %s %s."
              .formatted(row.getLong(OFFSET), row.getInt(PARTITION), topic.topic(), cause);
      String fix =
          "correct the format's options, or name a table for such records in rejects= (in a"
              + " script, 'hudijoin.rejects'), and submit again. No record has been passed over.";
      throw Cause.BAD_ROW.refusal(found, fix).about(topic.topic());
    }
    return row;
  }
}
