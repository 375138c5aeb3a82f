package io.hudijoin.sink.hudi;

import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.write.Compactions;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.util.Collector;

/** Completes a compaction when all of its parts have run. A table has one at a time. */
final class CompactionFinisher extends ProcessFunction<CompactionPart, Void> {
  private final TableSpec table;
  private final List<CompactionPart> done = new ArrayList<>();

  CompactionFinisher(TableSpec table) {
    this.table = table;
  }

  @Override
  public void processElement(CompactionPart part, Context context, Collector<Void> out) {
    done.add(part);
    if (done.size() == part.of()) {
      new Compactions(table)
          .complete(part.instant(), done.stream().flatMap(each -> each.stats().stream()).toList());
      done.clear();
    }
  }
}
