package io.hudijoin.runtime;

import io.hudijoin.deployment.Deployment;
import io.hudijoin.description.JobDescription.Write;
import io.hudijoin.error.Cause;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.sink.hudi.compaction.CompactionNotes;
import io.hudijoin.storage.Location;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.ToLongFunction;

/** Asks a run to compact some tables, and tells when it has. Later commits do not prolong that. */
public final class CompactionWait implements BooleanSupplier {
  private final Map<CompactionNotes, Long> requests = new HashMap<>();
  private final Hurry hurry = new Hurry();
  private final RunHandle run;

  CompactionWait(
      RunHandle run,
      ProgressStore store,
      List<String> tables,
      ToLongFunction<CompactionNotes> ask) {
    for (String table : tables) {
      CompactionNotes notes = new CompactionNotes(store, table);
      requests.put(notes, ask.applyAsLong(notes));
    }
    this.run = run;
  }

  /** For all that is committed, from any process. */
  public static RunWait now(RemoteControl run, List<String> tables) {
    CompactionWait goal =
        new CompactionWait(run, ProgressStore.of(run.record()), tables, CompactionNotes::askForAll);
    return new RunWait(run.job(), run, goal, Double.POSITIVE_INFINITY, false);
  }

  /** The named tables of a deployed job, or with no name all that it compacts. */
  public static List<String> choose(Location record, List<String> named) {
    List<Write> writes = Deployment.read(record).description().writes();
    for (String name : named) {
      Write write = writes.stream().filter(it -> it.name().equals(name)).findAny().orElse(null);
      if (write == null) {
        throw Cause.INVALID_JOB.refusal(
            "The job has not been submitted with a table %s.".formatted(name),
            "name some of %s."
                .formatted(String.join(", ", writes.stream().map(Write::name).toList())));
      } else if (!write.compaction() && !write.copyOnWrite()) {
        throw Cause.INVALID_JOB.refusal(
            "Table %s has its compaction turned off.".formatted(name),
            "turn it on, and submit the job again.");
      }
    }
    return writes.stream()
        .filter(write -> write.compacts() && (named.isEmpty() || named.contains(write.name())))
        .map(Write::name)
        .toList();
  }

  @Override
  public boolean getAsBoolean() {
    requests.entrySet().removeIf(each -> each.getKey().hasServed(each.getValue()));
    if (!requests.isEmpty()) {
      hurry.ask(run);
    }
    return requests.isEmpty();
  }
}
