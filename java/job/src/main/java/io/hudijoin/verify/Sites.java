package io.hudijoin.verify;

import io.hudijoin.hudi.TableInfo;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Plan;
import io.hudijoin.progress.Board;
import io.hudijoin.verify.tap.Tap.Site;

/** A job has a tap behind each table that it reads, and ahead of each that it writes. */
public final class Sites {
  private Sites() {}

  public static Site of(Node.Scan scan) {
    if (scan instanceof Node.HudiScan table) {
      return new Site(scan.source(), scan.schema(), TableInfo.find(table.path()).orElseThrow());
    }
    String part = scan instanceof Node.MySqlScan table ? "/" + table.name() : "";
    return new Site(scan.source() + part, scan.schema(), null);
  }

  public static Site of(Plan.Table table) {
    TableInfo info = TableInfo.find(table.write().path()).orElseThrow();
    return new Site(Board.table(table.name()), info.schema(), info);
  }
}
