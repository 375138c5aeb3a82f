package io.hudijoin.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudijoin.codec.Json;
import io.hudijoin.description.JobDescription;
import io.hudijoin.description.JobDescription.Server;
import io.hudijoin.description.SourceTable;
import io.hudijoin.description.SourceTable.Substitute;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ColumnOrderTest {
  private static final List<String> A = List.of("a");
  private static final List<String> B = List.of("b");

  @TempDir Path folder;

  @Test
  void anIndexStaysTheKeyWhileItIsThereAndItsTableGoesOn() {
    JobDescription deployed = job(List.of(B));
    assertThat(key(deployed, true, List.of(A, B))).isEqualTo(B);
    assertThat(key(deployed, true, List.of(A))).isEqualTo(A);
    assertThat(key(deployed, false, List.of(A, B))).isEqualTo(A);
  }

  private List<String> key(JobDescription deployed, boolean goesOn, List<List<String>> indexes) {
    JobDescription restored = new ColumnOrder(deployed, any -> goesOn).restore(job(indexes));
    return restored.servers().get(0).tables().get(0).key();
  }

  private JobDescription job(List<List<String>> indexes) {
    JobDescription job =
        new Shop(folder).define("t", "a int, b int").write("t", Shop.mysql("t")).describe("job");
    Server server = job.servers().get(0);
    SourceTable table =
        server.tables().get(0).keyedBy(indexes.get(0), new Substitute(false, indexes));
    return job.with(List.of(Json.with(server, "tables", List.of(table))), Map.of());
  }
}
