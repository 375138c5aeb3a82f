package io.hudijoin.source.kafka;

import io.hudijoin.codec.Codec;
import io.hudijoin.codec.CodecType;
import io.hudijoin.codec.Wire;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.kafka.shaded.org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.flink.util.Collector;

/** A record as Kafka holds it. Its key may be null, and a tombstone's value is. */
public record Received(int partition, long offset, long millis, byte[] key, byte[] value) {
  static Received of(ConsumerRecord<byte[], byte[]> record) {
    return new Received(
        record.partition(), record.offset(), record.timestamp(), record.key(), record.value());
  }

  /** Leaves the parsing to an operator, which has side outputs. */
  static final class AsItIs implements KafkaRecordDeserializationSchema<Received> {
    private static final long serialVersionUID = 1L;

    @Override
    public void deserialize(ConsumerRecord<byte[], byte[]> record, Collector<Received> out) {
      out.collect(of(record));
    }

    @Override
    public TypeInformation<Received> getProducedType() {
      return new CodecType<>(Format.class);
    }
  }

  /** The form between operators. */
  public static final class Format implements Codec<Received> {
    @Override
    public void write(Received record, DataOutput out) throws IOException {
      Wire.writeCount(record.partition, out);
      Wire.writeCount(record.offset, out);
      out.writeLong(record.millis);
      Wire.writeBytes(record.key, out);
      Wire.writeBytes(record.value, out);
    }

    @Override
    public Received read(DataInput in) throws IOException {
      int partition = (int) Wire.readCount(in);
      long offset = Wire.readCount(in);
      return new Received(partition, offset, in.readLong(), Wire.readBytes(in), Wire.readBytes(in));
    }
  }
}
