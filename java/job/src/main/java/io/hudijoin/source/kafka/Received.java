package io.hudijoin.source.kafka;

import io.hudijoin.codec.CodecType;
import io.hudijoin.codec.WireCodec;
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
    @Override
    public void deserialize(ConsumerRecord<byte[], byte[]> record, Collector<Received> out) {
      out.collect(of(record));
    }

    @Override
    public TypeInformation<Received> getProducedType() {
      return new CodecType<>(Format.class);
    }
  }

  /** The form on the network. */
  public static final class Format extends WireCodec<Received> {}
}
