package io.hudijoin.join;

import io.hudijoin.operator.rules.Host;
import io.hudijoin.operator.rules.Key;
import io.hudijoin.operator.rules.KeyedValues;
import io.hudijoin.operator.rules.Rules;
import java.util.Objects;

/**
 * Each row claims one join key at most. This stands before a look-up side or a pair whose join
 * columns are not part of the primary key, where neither an update nor a delete tells the old
 * value.
 */
public final class JoinKeyTracker implements Rules.One<Claim> {
  private final Host host;
  private final KeyedValues<Key> claimed;

  public JoinKeyTracker(Host host) {
    this.host = host;
    claimed = host.values("claimed", Key.Format.class);
  }

  @Override
  public void accept(Claim claim) {
    Key before = claimed.get(claim.owner());
    if (!Objects.equals(before, claim.target())) {
      claimed.put(claim.owner(), claim.target());
      if (before != null) {
        host.emit(Ports.CLAIMS, new Claim(before, claim.owner(), null));
      }
    }
    if (claim.target() != null) {
      host.emit(Ports.CLAIMS, claim);
    }
  }
}
