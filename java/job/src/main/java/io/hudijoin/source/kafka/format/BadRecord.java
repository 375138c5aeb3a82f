package io.hudijoin.source.kafka.format;

import io.hudijoin.row.Column;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Why a record gives no row. The message continues "The record …". */
public final class BadRecord extends RuntimeException {
  private static final int LONGEST_QUOTE = 200;

  public BadRecord(String cause) {
    super(cause, null, false, false);
  }

  /** A parser's innermost message says what is wrong. The outer ones repeat the whole record. */
  static BadRecord unparsed(String format, Throwable failure) {
    Throwable inner = ExceptionUtils.getRootCause(failure);
    String why = String.valueOf(inner.getMessage()).lines().findFirst().orElse("");
    return new BadRecord("is not " + format + " of the declared columns: " + shortened(why));
  }

  /** {@code option} is the one of Debezium's that decides between the readings. */
  static BadRecord ambiguous(String text, Column column, String readings, String option) {
    return new BadRecord(
        "has '%s' in the column %s, which can be %s. Give the option %s as Debezium has it"
            .formatted(shortened(text), column.name(), readings, option));
  }

  static String shortened(String text) {
    return StringUtils.abbreviate(text, LONGEST_QUOTE);
  }
}
