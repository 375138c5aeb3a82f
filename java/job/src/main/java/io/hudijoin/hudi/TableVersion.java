package io.hudijoin.hudi;

import org.apache.hudi.common.table.HoodieTableMetaClient;

/** The Hudi table versions that hudijoin writes: 6, 8 and 9. hudi-rs refuses 10. */
public final class TableVersion {
  /** Hudi 1.0, which EMR and Glue have, fails on 9. */
  public static final int DEFAULT = 8;

  private TableVersion() {}

  /** That of a whole table. */
  public static int of(String path) {
    return of(TableClient.meta(path));
  }

  static int of(HoodieTableMetaClient meta) {
    return meta.getTableConfig().getTableVersion().versionCode();
  }
}
