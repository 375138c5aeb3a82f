package io.hudijoin.join;

import io.hudijoin.join.foreignkey.Arrival;
import io.hudijoin.join.foreignkey.DrivingChange;
import io.hudijoin.join.foreignkey.Reply;
import io.hudijoin.join.foreignkey.Subscription;
import io.hudijoin.operator.rules.Port;

/** The outputs of the join's operators. */
public final class Ports {
  public static final Port<Arrival> ARRIVALS = new Port<>("arrivals", Arrival.Format.class);
  public static final Port<DrivingChange> DRIVING =
      new Port<>("driving", DrivingChange.Format.class);
  public static final Port<Claim> CLAIMS = new Port<>("claims", Claim.Format.class);
  public static final Port<Reply> REPLIES = new Port<>("replies", Reply.Format.class);
  public static final Port<JoinedChange> WIDE = new Port<>("wide", JoinedChange.Format.class);

  private Ports() {}

  public static Port<Subscription> subscriptions(int slot) {
    return new Port<>("subscriptions-" + slot, Subscription.Format.class);
  }

  public static Port<Claim> refills(int slot) {
    return new Port<>("refills-" + slot, Claim.Format.class);
  }
}
