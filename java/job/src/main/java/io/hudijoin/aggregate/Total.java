package io.hudijoin.aggregate;

import io.hudijoin.codec.Wire;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;

/** How many cells an aggregate has, and their sum if it is one. */
public record Total(long count, BigDecimal sum) {
  static final Total ZERO = new Total(0, BigDecimal.ZERO);

  /** {@code term} may be null. */
  Total plus(int times, BigDecimal term) {
    return new Total(
        count + times, term == null ? sum : times > 0 ? sum.add(term) : sum.subtract(term));
  }

  /** A sum of floats keeps the digits of terms that are gone, as zeros. */
  Total trimmed() {
    return sum.scale() > 0 ? new Total(count, sum.stripTrailingZeros()) : this;
  }

  void write(DataOutput out) throws IOException {
    Wire.writeCount(count, out);
    BigDecimal plain = sum.scale() < 0 ? sum.setScale(0) : sum;
    Wire.writeCount(plain.scale(), out);
    Wire.writeBytes(plain.unscaledValue().toByteArray(), out);
  }

  static Total read(DataInput in) throws IOException {
    long count = Wire.readCount(in);
    int scale = (int) Wire.readCount(in);
    return new Total(count, new BigDecimal(new BigInteger(Wire.readBytes(in)), scale));
  }
}
