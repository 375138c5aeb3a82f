package io.hudijoin.join;

import io.hudijoin.codec.Codec;

/** An output of an operator. */
public record Port<T>(String name, Class<? extends Codec<T>> format) {
  public static final Port<Arrival> ARRIVALS = new Port<>("arrivals", Arrival.Format.class);
  public static final Port<Driving> DRIVING = new Port<>("driving", Driving.Format.class);
  public static final Port<Claim> CLAIMS = new Port<>("claims", Claim.Format.class);
  public static final Port<Reply> REPLIES = new Port<>("replies", Reply.Format.class);
  public static final Port<Wide> WIDE = new Port<>("wide", Wide.Format.class);

  public static Port<Subscription> subscriptions(int slot) {
    return new Port<>("subscriptions-" + slot, Subscription.Format.class);
  }

  public static Port<Claim> refills(int slot) {
    return new Port<>("refills-" + slot, Claim.Format.class);
  }
}
