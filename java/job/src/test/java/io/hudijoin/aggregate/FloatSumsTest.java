package io.hudijoin.aggregate;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FloatSumsTest {
  @ParameterizedTest
  @CsvSource({
    "0.1 1e300 0.2, 1e300, 1, 0.30000000000000004",
    "1e16 1 1, , 1, 10000000000000002",
    "1.7e308 1.7e308, , 2, 1.7e308",
    "1.7e308 1.7e308, , 1, Infinity",
    "1 1.0000000000000002, , 2, 1",
    "-5 Infinity, , 1, Infinity",
    "5 -Infinity -Infinity, -Infinity, 1, -Infinity",
    "-5 Infinity -Infinity, , 1, NaN",
    "-5 NaN Infinity, NaN Infinity, 1, -5"
  })
  void aSumIsThatOfTheTermsThatAreLeft(
      String added, String takenBack, long divisor, double expected) {
    BigDecimal left = sum(added).subtract(sum(takenBack == null ? "0" : takenBack));
    assertThat((Object) FloatSums.quotient(left, divisor)).isEqualTo(expected);
  }

  private static BigDecimal sum(String terms) {
    return Stream.of(terms.split(" "))
        .map(Double::valueOf)
        .map(FloatSums::exact)
        .reduce(BigDecimal.ZERO, BigDecimal::add);
  }
}
