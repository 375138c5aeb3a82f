package io.hudijoin.verify;

import io.hudijoin.plan.Node;
import io.hudijoin.plan.Plan;
import io.hudijoin.verify.tap.Tap.Site;

/** A job has a tap behind each table that it reads, and ahead of each that it writes. */
public final class Sites {
  private Sites() {}

  public static Site of(Node.Scan scan) {
    return Site.of(scan);
  }

  public static Site of(Plan.Table table) {
    return Site.of(table);
  }
}
