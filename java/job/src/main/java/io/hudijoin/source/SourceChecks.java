package io.hudijoin.source;

import io.hudijoin.description.JobDescription.Input;
import io.hudijoin.error.Findings;
import io.hudijoin.plan.Node.Scan;
import io.hudijoin.plan.Plan;
import io.hudijoin.source.SourceHandle.Resumption;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Notes what would keep the sources of a job from running, which may be planned in several parts.
 * No source is asked twice for the same tables, since one that does not answer is waited for.
 */
public final class SourceChecks {
  private final Map<String, String> secrets;
  private final Findings findings;
  private final Set<List<?>> asked = new HashSet<>();
  private final Set<Input> planned = new HashSet<>();

  public SourceChecks(Map<String, String> secrets, Findings findings) {
    this.secrets = secrets;
    this.findings = findings;
  }

  public void check(Plan plan, Resumption run) {
    plan.nodes(Scan.class).forEach(scan -> planned.add(scan.origin()));
    try (Sources sources = new Sources(plan, secrets)) {
      for (SourceHandle source : sources.all()) {
        if (asked.add(List.of(source.id(), source.scans().stream().map(Scan::origin).toList()))) {
          source.check(run, findings);
        }
      }
    }
  }

  /** Of the given inputs, it looks at those that no plan has had. */
  public void checkUnplanned(List<Input> inputs) {
    for (Input input : inputs) {
      if (planned.add(input)) {
        Sources.kinds().forEach(kind -> findings.passes(() -> kind.checkUnplanned(input, secrets)));
      }
    }
  }
}
