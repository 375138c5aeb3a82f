package io.hudijoin.aggregate;

import io.hudijoin.operator.rules.Host;
import io.hudijoin.operator.rules.KeyedValues;
import io.hudijoin.operator.rules.Rules;
import java.util.Arrays;
import java.util.Objects;

/**
 * The adjustments that have been put out for a row add up to its last contribution. A change has no
 * before-image, so this remembers what each row gave, and takes that back. A change that repeats,
 * or that alters nothing which is aggregated, goes no further.
 */
public final class Retractor implements Rules.One<Contribution> {
  private final Host host;
  private final KeyedValues<Contribution> given;

  public Retractor(Host host) {
    this.host = host;
    given = host.values("contributions", Contribution.Format.class);
  }

  @Override
  public void accept(Contribution next) {
    Contribution old = Objects.requireNonNullElse(given.get(next.owner()), Contribution.gone(null));
    boolean stays = Objects.equals(old.group(), next.group());
    if (stays && Arrays.equals(old.cells(), next.cells())) {
      return;
    }
    given.put(
        next.owner(),
        next.group() == null ? null : new Contribution(null, next.group(), next.cells()));
    if (!stays && old.group() != null) {
      host.emit(Adjustment.PORT, new Adjustment(old.group(), old.cells(), Contribution.NONE));
    }
    if (next.group() != null) {
      Cell[] before = stays ? old.cells() : Contribution.NONE;
      host.emit(Adjustment.PORT, new Adjustment(next.group(), before, next.cells()));
    }
  }
}
