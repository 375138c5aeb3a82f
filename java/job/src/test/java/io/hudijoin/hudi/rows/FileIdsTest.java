package io.hudijoin.hudi.rows;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudijoin.hudi.TableInfo;
import io.hudijoin.hudi.TableLayout;
import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import io.hudijoin.row.Schema;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hudi.index.bucket.BucketIdentifier;
import org.junit.jupiter.api.Test;

class FileIdsTest {
  private static final String FIRST = "00000000-0000-0000-0000-000000000000-0";

  private static FileIds ids(int version, String... partitionBy) {
    Schema schema = new Schema(List.of(Column.of("loc", Kind.STRING)), List.of("loc"));
    TableLayout layout = new TableLayout(false, List.of(partitionBy));
    return new FileIds(new TableInfo("t", "j", "j", "db", "t", 3, schema, layout), version);
  }

  @Test
  void noTwoPartitionsShareAnIdWhichStillNamesItsBucket() {
    FileIds ids = ids(6, "loc");
    assertThat(
            IntStream.range(0, 50_000)
                .boxed()
                .flatMap(n -> ids.in("loc=" + n).stream())
                .distinct()
                .count())
        .isEqualTo(150_000);
    assertThat(ids.in("loc=0")).map(BucketIdentifier::bucketIdFromFileId).containsExactly(0, 1, 2);
  }

  @Test
  void theIdsOfStoredTablesStayAsTheyAre() {
    assertThat(ids(9, "loc").in("loc=a").get(0)).isEqualTo(FIRST);
    assertThat(ids(8).in(Partitions.NONE).get(0)).isEqualTo(FIRST);
    assertThat(ids(8, "loc").in("loc=北京").get(0)).isEqualTo(FIRST + "12cddd9fde463da1-0");
  }
}
