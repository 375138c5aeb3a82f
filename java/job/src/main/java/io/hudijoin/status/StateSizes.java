package io.hudijoin.status;

import io.hudijoin.deployment.Deployment;
import io.hudijoin.deployment.SavedStates;
import io.hudijoin.plan.Plan;
import io.hudijoin.storage.Location;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.commons.io.function.Uncheck;
import org.apache.flink.runtime.checkpoint.OperatorState;

/** How much of the newest checkpoint the joins of each table take. */
public final class StateSizes {
  private final SavedStates states;
  private Set<Location> seen = Set.of();
  private Collection<OperatorState> operators = List.of();

  public StateSizes(SavedStates states) {
    this.states = states;
  }

  synchronized long bytes(Plan.Table table) {
    Set<Location> complete = states.complete();
    if (!complete.equals(seen)) {
      Optional<SavedStates.Saved> newest = Uncheck.get(states::newest);
      operators = newest.map(each -> each.metadata().getOperatorStates()).orElse(List.of());
      seen = complete;
    }
    Predicate<String> ofJoin = uid -> Deployment.isOf("join:" + table.name(), uid);
    return operators.stream()
        .filter(state -> state.getOperatorUid().filter(ofJoin).isPresent())
        .mapToLong(OperatorState::getStateSize)
        .sum();
  }
}
