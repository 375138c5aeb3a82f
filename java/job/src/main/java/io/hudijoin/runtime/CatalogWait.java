package io.hudijoin.runtime;

import io.hudijoin.catalog.Standing;
import io.hudijoin.deployment.JobRecord;
import io.hudijoin.description.JobDescription.Write;
import io.hudijoin.error.Failure;
import io.hudijoin.plan.Plan;
import io.hudijoin.progress.ProgressStore;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;

/**
 * One wait for the catalogs to take in all that is committed now. It fails once each table that is
 * still behind has failed anew, since an earlier failure may have been put right.
 */
final class CatalogWait implements BooleanSupplier {
  private final Run run;
  private final Map<String, Long> commits = new HashMap<>();
  private final Map<String, Standing> before;

  CatalogWait(Run run) {
    this.run = run;
    JobRecord record = run.record().get();
    for (Write write : record.plan().job().writes()) {
      if (write.catalog() != null) {
        long made = record.store().read(ProgressStore.table(write.name())).position();
        commits.put(write.name(), Math.max(0, made));
      }
    }
    before = commits.isEmpty() ? Map.of() : run.handle().report().catalogs();
    if (before.values().stream().anyMatch(table -> table.trouble() != null)) {
      run.handle().hurry();
    }
  }

  @Override
  public boolean getAsBoolean() {
    if (commits.isEmpty()) {
      return true;
    }
    // A new plan may have left one out.
    commits
        .keySet()
        .retainAll(run.record().get().plan().tables().stream().map(Plan.Table::name).toList());
    Map<String, Standing> now = run.handle().report().catalogs();
    Map<String, Failure> failed = new TreeMap<>();
    for (String name : commits.keySet()) {
      Standing table = now.get(name);
      long tried = before.containsKey(name) ? before.get(name).attempts() : 0;
      if (table != null && table.trouble() != null && table.attempts() != tried) {
        failed.put(name, table.trouble());
      } else if (table == null || table.commits() < commits.get(name)) {
        return false;
      }
    }
    if (!failed.isEmpty()) {
      String words = "The tables have caught up, but the catalog is behind for %s. ";
      Failure first = failed.values().iterator().next();
      throw new RunError(first.after(words.formatted(String.join(", ", failed.keySet()))));
    }
    return true;
  }
}
