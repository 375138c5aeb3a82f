package io.hudijoin.verify;

import io.hudijoin.hudi.TableInfo;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Plan;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.verify.tap.Tap.Dealt;
import io.hudijoin.verify.tap.Tap.Site;

/** A job has a tap behind each table that it reads, and ahead of each that it writes. */
public final class Sites {
  private Sites() {}

  public static Site of(Node.Scan scan) {
    if (scan instanceof Node.MySqlScan table) {
      return new Site(scan.source() + "/" + table.name(), scan.schema(), Dealt.BINLOG, null);
    }
    TableInfo own =
        scan instanceof Node.HudiScan table ? TableInfo.find(table.path()).orElse(null) : null;
    return new Site(
        scan.source(), scan.schema(), own == null ? Dealt.BY_KEY : Dealt.BY_BUCKET, own);
  }

  public static Site of(Plan.Table table) {
    TableInfo info = TableInfo.find(table.write().path()).orElseThrow();
    return new Site(ProgressStore.table(table.name()), info.schema(), Dealt.BY_BUCKET, info);
  }
}
