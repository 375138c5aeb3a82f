package io.hudijoin.hudi;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.hudijoin.codec.Json;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.hudi.read.ExternalTable;
import io.hudijoin.hudi.rows.FloatDigits;
import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import io.hudijoin.row.Schema;
import io.hudijoin.storage.Location;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.hudi.index.bucket.BucketIdentifier;

/**
 * What hudijoin stores with a table when it creates it, and Hudi has no place for.
 *
 * @param id tells this table from an earlier one in the same folder
 * @param ownerId the only job that may write it; null if another tool does
 * @param floatDigits null unless the key has a FLOAT or DOUBLE, and in a table that has yet to say
 * @param since the instant of the {@link Replacement} that began its file groups, or null
 * @param rearranged the instant of the last replacement that no reader can follow, since rows have
 *     gone to other buckets or folders, or null
 * @param halfway whether its layout is only a {@linkplain TableLayout#stepFrom step} to another
 * @param softDelete the column that marks deleted rows, or null. It is no part of the schema, whose
 *     rows are the live ones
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
    @JsonInclude(JsonInclude.Include.NON_NULL) String since,
    @JsonInclude(JsonInclude.Include.NON_NULL) String rearranged,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean halfway,
    @JsonInclude(JsonInclude.Include.NON_NULL) String softDelete)
    implements Serializable {
  public static final int FORMAT = 1;

  /** Those of a table that has had no replacement. */
  public TableInfo(
      String id,
      String ownerId,
      String ownerName,
      String database,
      String name,
      int buckets,
      Schema schema,
      TableLayout layout) {
    this(
        FORMAT, id, ownerId, ownerName, database, name, buckets, schema, layout, null, null, null,
        false, null);
  }

  /** The table as it is read now. Empty if hudijoin has made none there. */
  public static Optional<TableInfo> find(String table) {
    return read(nextFile(table), table)
        .filter(next -> Replacement.isComplete(table, next))
        .or(() -> read(file(table), table));
  }

  /** The table as it is written, which differs while a {@link Replacement} is being loaded. */
  public static TableInfo planned(String table) {
    return read(nextFile(table), table).or(() -> read(file(table), table)).orElseThrow();
  }

  /** As {@link #find}, but the job that loads a replacement reads the table as it will be. */
  public static Optional<TableInfo> forReaderOf(TableSpec spec) {
    String table = spec.path();
    return read(nextFile(table), table)
        .filter(next -> next.since.equals(spec.info().since) || Replacement.isComplete(table, next))
        .or(() -> read(file(table), table));
  }

  private static Optional<TableInfo> read(Location file, String table) {
    Optional<TableInfo> info = Json.read(file, TableInfo.class);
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
    return with(newSchema, floatDigits, softDelete);
  }

  public TableInfo with(FloatDigits digits) {
    return with(schema, digits, softDelete);
  }

  /** {@code column} is null for a table whose deleted rows go. */
  public TableInfo softDeleting(String column) {
    return with(schema, floatDigits, column);
  }

  /** The table as other tools see it: the mark is its last column, and deleted rows are rows. */
  public TableInfo stored() {
    if (softDelete == null) {
      return this;
    }
    List<Column> columns = new ArrayList<>(schema.columns());
    columns.add(Column.of(softDelete, Kind.BOOLEAN));
    return with(new Schema(columns, schema.key()), floatDigits, null);
  }

  private TableInfo with(Schema columns, FloatDigits digits, String mark) {
    return new TableInfo(
        format,
        id,
        ownerId,
        ownerName,
        database,
        name,
        buckets,
        columns,
        layout,
        digits,
        since,
        rearranged,
        halfway,
        mark);
  }

  /** These details, as a replacement that begins at an instant gives them to an old table. */
  TableInfo replacing(TableInfo old, String begun, boolean rearranges) {
    TableLayout step = layout.stepFrom(old.layout);
    return new TableInfo(
        format,
        old.id,
        ownerId,
        ownerName,
        database,
        name,
        buckets,
        schema,
        step,
        schema.hasFloatInKey() ? FloatDigits.SHORTEST : null,
        begun,
        rearranges ? begun : old.rearranged,
        !step.equals(layout),
        softDelete);
  }

  /** It depends on no write, so no crash can give a bucket a second one. */
  public String fileId(int bucket) {
    return since == null
        ? BucketIdentifier.newBucketFileIdForNBCC(bucket)
        : BucketIdentifier.bucketIdStr(bucket)
            + since.replaceFirst("(.)(.{4})(.*)", "-0000-000$1-$2-$3-0");
  }

  /** Takes the place of what {@link #planned} gives. */
  public void save(String table) {
    Json.writeSynced(nextFile(table).exists() ? nextFile(table) : file(table), this);
  }

  /** The folder of all that hudijoin keeps with a table. */
  public static Location folder(String table) {
    return new Location(table).resolve(".hoodie/.aux/hudijoin");
  }

  static Location file(String table) {
    return folder(table).resolve("table.json");
  }

  static Location nextFile(String table) {
    return folder(table).resolve("next.json");
  }
}
