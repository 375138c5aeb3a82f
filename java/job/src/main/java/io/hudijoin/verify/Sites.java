package io.hudijoin.verify;

import io.hudijoin.hudi.TableInfo;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Plan;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.verify.tap.Tap.Dealt;
import io.hudijoin.verify.tap.Tap.Site;

/** A job has a tap behind each table that it reads, and ahead of each that it writes. */
public final class Sites {
  private Sites() {}

  public static Site of(Node.Scan scan) {
    TableInfo own =
        scan.hudiTable().map(TableSpec::info).filter(info -> !info.foreign()).orElse(null);
    Dealt dealt = own == null ? Dealt.BY_KEY : Dealt.BY_BUCKET;
    return new Site(scan.id(), scan.schema(), scan.isFromBinlog() ? Dealt.BINLOG : dealt, own);
  }

  public static Site of(Plan.Table table) {
    TableInfo info = TableInfo.find(table.write().path()).orElseThrow();
    return new Site(ProgressStore.table(table.name()), info.schema(), Dealt.BY_BUCKET, info);
  }
}
