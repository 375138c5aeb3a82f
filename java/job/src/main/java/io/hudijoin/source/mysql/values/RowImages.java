package io.hudijoin.source.mysql.values;

import com.github.shyiko.mysql.binlog.event.TableMapEventData;
import com.github.shyiko.mysql.binlog.event.deserialization.ColumnType;
import io.hudijoin.error.Cause;
import io.hudijoin.plan.types.MySqlTypes;
import io.hudijoin.source.mysql.server.ServerLookups;
import io.hudijoin.source.mysql.statement.Tokens;
import io.hudijoin.source.mysql.table.AffectedTables;
import io.hudijoin.source.mysql.table.Collations;
import io.hudijoin.source.mysql.table.ColumnLayout;
import io.hudijoin.source.mysql.table.Field;
import io.hudijoin.source.mysql.table.TableName;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;

/** Turns the binlog's rows of one table, under one layout, into what {@link Values} takes. */
public final class RowImages {
  /** A row as the binlog has it: one cell for each of the table's columns that is included. */
  public record Image(Serializable[] cells, BitSet included) {}

  private final TableName table;
  private final ColumnLayout layout;
  private final ServerLookups server;
  private final AffectedTables affected;
  private final int[] positions;
  private final BitSet key = new BitSet();
  private final KeyTwins twins;

  /** Where the key's columns are in a carried row, if two keys can be one in Unicode. */
  private final int[] twinned;

  private final List<Function<Serializable, Serializable>> converters = new ArrayList<>();

  /** {@code old} are those of the columns that are needed of a row's old image. */
  public RowImages(
      TableName table,
      ColumnLayout layout,
      List<String> columns,
      List<String> old,
      AffectedTables affected,
      ServerLookups server,
      CharacterSets text) {
    this.table = table;
    this.layout = layout;
    this.server = server;
    this.affected = affected;
    positions = columns.stream().mapToInt(layout::indexOf).toArray();
    old.forEach(name -> key.set(layout.indexOf(name)));
    twins = new KeyTwins(table, server, text, affected);
    List<Integer> primary = layout.key().stream().map(layout::indexOf).toList();
    boolean canDiffer = primary.stream().map(layout.fields()::get).anyMatch(KeyTwins::canDiffer);
    twinned =
        IntStream.range(0, canDiffer ? positions.length : 0)
            .filter(i -> primary.contains(positions[i]))
            .toArray();
    for (int position : positions) {
      converters.add(converter(layout.fields().get(position), text));
    }
  }

  /** Stops if the rows that follow are laid out in another way, after DDL that was not logged. */
  public void requireLayout(TableMapEventData map) {
    byte[] types = map.getColumnTypes();
    int known = layout.fields().size();
    boolean fits = types.length == known || layout.hidden() && types.length > known;
    for (int i = 0; fits && i < positions.length; i++) {
      fits =
          stores(ColumnType.byCode(types[positions[i]] & 0xff), layout.fields().get(positions[i]));
    }
    if (!fits) {
      throw affected.refusal(
          Cause.DEFINITION_CHANGED,
          "The columns of MySQL table %s were changed by a statement that is not in the binlog."
              .formatted(table),
          "run DDL with sql_log_bin=1, then ");
    }
  }

  /** A row's old image, with null for each column that is not needed of it. Null for no row. */
  public Serializable[] key(Image row) {
    return row == null ? null : convert(row.cells, row.included, true);
  }

  public Serializable[] whole(Image row) {
    return row == null ? null : convert(row.cells, row.included, false);
  }

  private Serializable[] convert(Serializable[] row, BitSet included, boolean keyOnly) {
    Serializable[] carried = new Serializable[positions.length];
    boolean full = included.nextClearBit(0) >= layout.fields().size();
    for (int i = 0; i < positions.length; i++) {
      int position = positions[i];
      if (keyOnly && !key.get(position)) {
        continue;
      }
      if (!included.get(position)) {
        throw affected.refusal(
            Cause.UNLOGGED_CHANGE,
            "The binlog has a row of %s without its column %s."
                .formatted(table, layout.fields().get(position).name()),
            "have every session use binlog_row_image=FULL, then ");
      }
      Serializable cell = row[full ? position : indexIn(included, position)];
      try {
        carried[i] = cell == null ? null : converters.get(i).apply(cell);
      } catch (ClassCastException | IndexOutOfBoundsException | IllegalArgumentException e) {
        throw affected.refusal(
            Cause.BAD_ROW,
            "The binlog has a value of %s in %s that cannot be read: %s"
                .formatted(layout.fields().get(position).name(), table, e.getMessage()),
            "");
      }
    }
    if (twinned.length > 0) {
      List<KeyTwins.Part> parts = new ArrayList<>();
      for (int i : twinned) {
        Field field = layout.fields().get(positions[i]);
        parts.add(new KeyTwins.Part(field, row[indexIn(included, positions[i])], carried[i]));
      }
      twins.requireNone(parts);
    }
    return carried;
  }

  private static int indexIn(BitSet included, int position) {
    return included.get(0, position).cardinality();
  }

  private Function<Serializable, Serializable> converter(Field field, CharacterSets text) {
    return switch (field.type()) {
      case "tinyint" -> integer(field, 1);
      case "smallint", "year" -> integer(field, 2);
      case "mediumint" -> integer(field, 3);
      case "int" -> integer(field, 4);
      case "bigint" -> cell -> field.unsigned() ? Long.toUnsignedString((Long) cell) : cell;
      case "float", "double" -> cell -> ((Number) cell).doubleValue();
      case "decimal" -> cell -> ((BigDecimal) cell).setScale(field.scale()).toPlainString();
      case "bit" -> cell -> bits((BitSet) cell, field.length());
      case "binary" -> cell -> Arrays.copyOf((byte[]) cell, field.length());
      case "enum", "set" -> labels(field);
      case "json" -> {
        JsonText json = new JsonText(server.remember(JsonText.PROBE));
        yield cell -> json.print((byte[]) cell);
      }
      default -> {
        if (field.collation() == null) {
          yield cell -> cell;
        }
        Function<byte[], String> decoder =
            text.decoder(Collations.characterSetOf(field.collation()));
        yield cell -> decoder.apply((byte[]) cell);
      }
    };
  }

  private static Function<Serializable, Serializable> integer(Field field, int bytes) {
    long mask = field.unsigned() ? (1L << Byte.SIZE * bytes) - 1 : -1;
    return cell -> (Integer) cell & mask;
  }

  private static Serializable bits(BitSet bits, int length) {
    if (length == 1) {
      return (long) bits.cardinality();
    }
    byte[] bytes = Arrays.copyOf(bits.toByteArray(), (length + Byte.SIZE - 1) / Byte.SIZE);
    ArrayUtils.reverse(bytes);
    return bytes;
  }

  /**
   * A label that the catalog may have garbled is taken from a row that has it. If none has it any
   * more, a later event replaces this one.
   */
  private Function<Serializable, Serializable> labels(Field field) {
    Map<Long, String> asked = new HashMap<>();
    String name = Tokens.quote(field.name());
    String sql =
        "SELECT %s FROM %s WHERE CAST(%s AS UNSIGNED) = ".formatted(name, table.quoted(), name);
    return cell -> {
      long number = ((Number) cell).longValue();
      String label =
          field.type().equals("set")
              ? BitSet.valueOf(new long[] {number}).stream()
                  .mapToObj(field.labels()::get)
                  .collect(Collectors.joining(","))
              : number == 0 ? "" : field.labels().get((int) number - 1);
      if (label.contains(Field.UNKNOWN)) {
        asked.computeIfAbsent(
            number, any -> server.value(sql + Long.toUnsignedString(number) + " LIMIT 1"));
      }
      return asked.getOrDefault(number, label);
    };
  }

  private static boolean stores(ColumnType stored, Field field) {
    String type = field.type();
    return switch (stored) {
      case TINY -> type.equals("tinyint");
      case SHORT -> type.equals("smallint");
      case INT24 -> type.equals("mediumint");
      case LONG -> type.equals("int");
      case LONGLONG -> type.equals("bigint");
      case NEWDECIMAL -> type.equals("decimal");
      case TIME_V2 -> type.equals("time");
      case DATETIME_V2 -> type.equals("datetime");
      case TIMESTAMP_V2 -> type.equals("timestamp");
      case VARCHAR -> type.startsWith("var");
      case STRING -> Set.of("char", "binary", "enum", "set").contains(type);
      case BLOB -> type.endsWith("text") || type.endsWith("blob");
      case GEOMETRY -> MySqlTypes.SPATIAL.contains(type);
      default -> stored.name().equalsIgnoreCase(type);
    };
  }
}
