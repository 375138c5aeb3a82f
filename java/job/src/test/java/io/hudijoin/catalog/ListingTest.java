package io.hudijoin.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudijoin.codec.Json;
import io.hudijoin.description.JobDescription.Write;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ListingTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ALL          | false | {my_t=REAL_TIME, my_t_ro=READ_OPTIMIZED, my_t_rt=REAL_TIME}
          NO_RO_SUFFIX | false | {my_t=READ_OPTIMIZED, my_t_rt=REAL_TIME}
          RO           | false | {my_t=READ_OPTIMIZED}
          RT           | false | {my_t=REAL_TIME}
          RO           | true  | {my_t=COPY_ON_WRITE}
          """)
  void names(String views, boolean copyOnWrite, String expected) {
    assertThat(listing("hive", views).views(copyOnWrite)).hasToString(expected);
  }

  @Test
  void onlyGlueHasS3UnderItsOwnScheme() {
    assertThat(listing("glue", "ALL").location()).isEqualTo("s3://lake/t");
    assertThat(listing("hive", "ALL").location()).isEqualTo("s3a://lake/t");
  }

  @Test
  void aPartitionHasItsValuesAsWrittenAndNoneSharesThemWithNull() {
    assertThat(Listing.values("a=x%2Fy%3D%25/b=ü +")).containsExactly("x/y=%", "ü +");
    assertThat(Listing.values("a=%5F_HIVE_DEFAULT_PARTITION__"))
        .isNotEqualTo(Listing.values("a=__HIVE_DEFAULT_PARTITION__"))
        // As Hive names the partition that has this value.
        .isEqualTo(Listing.values("a=%255F_HIVE_DEFAULT_PARTITION__"));
  }

  @ParameterizedTest
  @CsvSource({
    "file:/lake/t, file:///lake/t, true",
    "s3://lake/t/, s3a://lake/t, true",
    "hdfs://node:8020/t, hdfs:///t, true",
    "hdfs://node:8020/t, hdfs://other:8020/t, false",
    "hdfs://node/lake/t, file:///lake/t, false",
    "s3://other/t, s3a://lake/t, false",
    "file:/lake/T, file:///lake/t, false",
    "file:/lake/t/u, file:///lake/t, false",
    ", file:///lake/t, false"
  })
  void tellsWhetherAnEntryIsOurs(String found, String ours, boolean same) {
    assertThat(entry(found, "", Map.of()).isAt(ours)).isEqualTo(same);
  }

  @Test
  void keepsWhatOthersHaveAddedAndNoPartOfAnOldSchema() {
    String stale = SparkSchema.PREFIX + "part.1";
    Entry found = entry("file:/t", "the key", Map.of("steward", "ann", stale, "x", "ours", "1"));
    assertThat(entry("file:///t", "", Map.of("ours", "2")).over(found))
        .isEqualTo(entry("file:/t", "the key", Map.of("steward", "ann", "ours", "2")));
  }

  private static Entry entry(String location, String comment, Map<String, String> properties) {
    List<Entry.Field> columns = List.of(new Entry.Field("id", "int", comment));
    return new Entry("db", "t", location, columns, List.of(), null, null, properties);
  }

  private static Listing listing(String kind, String views) {
    Map<String, Object> catalog = Map.of("address", Map.of("kind", kind), "views", views);
    Map<String, Object> write = Map.of("name", "My-t", "path", "s3a://lake/t", "catalog", catalog);
    return new Listing(Json.parse(Json.print(write), Write.class));
  }
}
