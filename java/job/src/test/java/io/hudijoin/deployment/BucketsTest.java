package io.hudijoin.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BucketsTest {
  @ParameterizedTest
  @CsvSource({
    "0, 1, 4",
    "0, 6, 6",
    "8000000, 1, 4",
    "8000001, 1, 8",
    "1000000000, 32, 512",
    "9000000000000000000, 1, 4096"
  })
  void theyGrowWithTheRows(long rows, int parallelism, int buckets) {
    assertThat(Buckets.forRows(rows, parallelism)).isEqualTo(buckets);
  }
}
