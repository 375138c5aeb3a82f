package io.hudijoin.hudi;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.hudijoin.codec.Json;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.hudi.read.ExternalTable;
import io.hudijoin.hudi.rows.FloatDigits;
import io.hudijoin.row.Column;
import io.hudijoin.row.Schema;
import io.hudijoin.storage.Location;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;

/**
 * What hudijoin stores with a table when it creates it, and Hudi has no place for.
 *
 * @param id tells this table from an earlier one in the same folder
 * @param ownerId the only job that may write it; null if another tool does
 * @param floatDigits null unless the key has a FLOAT or DOUBLE, and in a table that has yet to say
 * @param dropped the columns that it has lost, which its older files still hold
 */
public record TableInfo(
    int format,
    String id,
    String ownerId,
    String ownerName,
    String database,
    String name,
    int buckets,
    Schema schema,
    TableLayout layout,
    @JsonInclude(JsonInclude.Include.NON_NULL) FloatDigits floatDigits,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Column> dropped)
    implements Serializable {
  public static final int FORMAT = 1;

  public TableInfo {
    dropped = dropped == null ? List.of() : dropped;
  }

  /** Empty if hudijoin has made no table there. */
  public static Optional<TableInfo> find(String table) {
    Optional<TableInfo> info = Json.read(file(table), TableInfo.class);
    if (info.isPresent() && info.get().format > FORMAT) {
      throw Refusal.laterFormat("The table " + table).about(table);
    }
    return info;
  }

  /** Also describes a table of another tool. Empty if there is no table. */
  public static Optional<TableInfo> findAny(String table) {
    return find(table).or(() -> ExternalTable.describe(table));
  }

  public boolean foreign() {
    return ownerId == null;
  }

  /** For a table that is written, which the job knows by its name. */
  public Refusal refusal(Cause cause, String found, String fix) {
    return cause.refusal(found, fix).about(name);
  }

  public TableInfo with(Schema newSchema) {
    return Json.with(this, "schema", newSchema);
  }

  public TableInfo with(FloatDigits digits) {
    return Json.with(this, "floatDigits", digits);
  }

  public void save(String table) {
    Json.writeSynced(file(table), this);
  }

  /** The folder of all that hudijoin keeps with a table. */
  public static Location folder(String table) {
    return new Location(table).resolve(".hoodie/.aux/hudijoin");
  }

  static Location file(String table) {
    return folder(table).resolve("table.json");
  }
}
