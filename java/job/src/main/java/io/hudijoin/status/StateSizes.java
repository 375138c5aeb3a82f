package io.hudijoin.status;

import io.hudijoin.deployment.Deployment;
import io.hudijoin.deployment.SavedStates;
import io.hudijoin.plan.Plan;
import io.hudijoin.storage.Location;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.flink.runtime.checkpoint.OperatorState;

/** How much of the newest checkpoint the joins of each table take. */
public final class StateSizes {
  private final SavedStates states;
  private Set<Location> seen = Set.of();
  private List<OperatorState> operators = List.of();

  public StateSizes(SavedStates states) {
    this.states = states;
  }

  synchronized long bytes(Plan.Table table) {
    try {
      Set<Location> complete = states.complete();
      if (!complete.equals(seen)) {
        operators =
            states
                .newest()
                .map(each -> List.copyOf(each.metadata().getOperatorStates()))
                .orElse(List.of());
        seen = complete;
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Predicate<String> ofJoin = uid -> Deployment.isOf("join:" + table.name(), uid);
    return operators.stream()
        .filter(state -> state.getOperatorUid().filter(ofJoin).isPresent())
        .mapToLong(OperatorState::getStateSize)
        .sum();
  }
}
