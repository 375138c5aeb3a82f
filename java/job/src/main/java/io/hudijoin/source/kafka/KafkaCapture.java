package io.hudijoin.source.kafka;

/** The names of a topic's counts. */
public interface KafkaCapture {
  String RECORDS = DecodeOperator.RECORDS;
  String REJECTED = DecodeOperator.REJECTED;
  String SKIPPED = DecodeOperator.SKIPPED;
  String LATE = DecodeOperator.LATE;
}
