package io.hudijoin.hudi.write;

import io.hudijoin.hudi.rows.AvroEncoder;
import java.io.ByteArrayOutputStream;
import java.util.Properties;
import java.util.function.Function;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hudi.common.model.HoodieAvroIndexedRecord;
import org.apache.hudi.common.model.HoodieKey;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.model.MetadataValues;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.table.read.DeleteContext;

/**
 * An upsert for a log file. It holds no Avro record, and answers only what Hudi's append handle
 * asks. So it stays a packed row until an {@link AvroEncoder} writes it into the block.
 */
final class LoggedRow extends HoodieAvroIndexedRecord {
  private final transient Function<String[], ByteArrayOutputStream> encoded;
  private String[] own;

  /** {@code encoded} is given the values of Hudi's own columns. */
  LoggedRow(HoodieKey key, Function<String[], ByteArrayOutputStream> encoded) {
    super(key, (IndexedRecord) null);
    this.encoded = encoded;
  }

  @Override
  protected boolean checkIsDelete(DeleteContext context, Properties props) {
    return false;
  }

  @Override
  public boolean shouldIgnore(HoodieSchema schema, Properties props) {
    return false;
  }

  @Override
  public HoodieRecord<IndexedRecord> prependMetaFields(
      HoodieSchema schema, HoodieSchema target, MetadataValues values, Properties props) {
    own = values.getValues();
    return this;
  }

  @Override
  public ByteArrayOutputStream getAvroBytes(HoodieSchema schema, Properties props) {
    return encoded.apply(own);
  }
}
