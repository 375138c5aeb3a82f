package io.hudijoin.source.mysql;

import io.hudijoin.description.Access.Cascades;
import io.hudijoin.description.Primary;
import io.hudijoin.plan.Reliance;
import io.hudijoin.plan.Reliance.LookUp;
import io.hudijoin.plan.types.MySqlTypes;
import io.hudijoin.row.Schema;
import io.hudijoin.source.mysql.table.ColumnLayout;
import io.hudijoin.source.mysql.table.Field;
import io.hudijoin.source.mysql.table.TableName;
import io.hudijoin.source.mysql.table.UsedColumn;
import java.util.List;
import java.util.Map;

/** Makes what a job would read, without a plan. */
public final class Selections {
  /**
   * The shards that match {@code tables}, with the columns and the key that {@code model} has. They
   * feed the Hudi table "copy".
   *
   * @param unique the columns that a look-up of the table "wide" rests on
   */
  public record Watch(TableName model, String tables, List<String> used, List<String> unique) {}

  /** Without a primary key, the first used column is the key. Of this name, it is declared. */
  public static final String DECLARED = "declared";

  private Selections() {}

  /** Unless {@code cascades}, foreign keys are followed in layouts, with no grant on parents. */
  public static Selection of(Watch watch, ColumnLayout model, boolean caseless, boolean cascades) {
    List<String> key = model.orKeyedBy(watch.used.subList(0, 1)).key();
    List<Field> fields = watch.used.stream().map(model::field).toList();
    Schema schema =
        new Schema(fields.stream().map(each -> MySqlTypes.column(each.described())).toList(), key);
    List<LookUp> lookUps =
        watch.unique.isEmpty() ? List.of() : List.of(new LookUp("wide", watch.unique));
    CapturedTable stream =
        new CapturedTable(
            watch.tables,
            watch.tables,
            watch.model.database(),
            watch.tables,
            watch.tables.equals(watch.model.table()) ? null : "_shard",
            schema,
            fields.stream()
                .map(
                    each ->
                        new UsedColumn(each.name(), each.type(), schema.column(each.name()).kind()))
                .toList(),
            key,
            watch.used.contains(DECLARED),
            Map.of(),
            List.of("copy"),
            new Reliance(lookUps, List.of()));
    Cascades spared = new Cascades(false, List.of(), cascades ? List.of() : List.of(watch.tables));
    return new Selection(new Selection.Spec(List.of(stream), new Primary("", 0), caseless, spared));
  }
}
