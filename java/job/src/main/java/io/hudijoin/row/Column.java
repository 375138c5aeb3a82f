package io.hudijoin.row;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.io.Serializable;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/**
 * A column of a stream.
 *
 * @param precision digits of a decimal, otherwise 0
 * @param collation MySQL's name for how its text compares, or null
 * @param content null for plain text and bytes, and for other kinds. It has no part in how a column
 *     is stored, so neither in {@link #equals}
 * @param element what an array holds, otherwise null
 * @param nullable whether it may hold NULL even as part of a key, as the columns of a group do
 */
public record Column(
    String name,
    Kind kind,
    int precision,
    int scale,
    String collation,
    @JsonInclude(JsonInclude.Include.NON_NULL) Content content,
    @JsonInclude(JsonInclude.Include.NON_NULL) Column element,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean nullable)
    implements Serializable {
  public static final int MICROS = 6;
  private static final Map<Kind, Integer> WHOLE_DIGITS = Map.of(Kind.INT, 10, Kind.BIGINT, 19);

  public Column(String name, Kind kind, int precision, int scale, String collation) {
    this(name, kind, precision, scale, collation, null);
  }

  public Column(
      String name, Kind kind, int precision, int scale, String collation, Content content) {
    this(name, kind, precision, scale, collation, content, null, false);
  }

  /** An array that has the name of its element. */
  public static Column arrayOf(Column element) {
    Column bare = element.named("").nullable(false);
    return new Column(element.name, Kind.ARRAY, 0, 0, null, null, bare, false);
  }

  public static Column of(String name, Kind kind) {
    return new Column(name, kind, 0, 0, null);
  }

  /** The column for values of a Flink type, or null if a table cannot hold them. */
  public static Column holding(String name, LogicalType type) {
    if (type instanceof ArrayType array) {
      Column element = holding(name, array.getElementType());
      return element == null || element.kind == Kind.ARRAY ? null : arrayOf(element);
    }
    Kind kind =
        switch (type.getTypeRoot()) {
          case BOOLEAN -> Kind.BOOLEAN;
          case TINYINT, SMALLINT, INTEGER -> Kind.INT;
          case BIGINT -> Kind.BIGINT;
          case FLOAT -> Kind.FLOAT;
          case DOUBLE -> Kind.DOUBLE;
          case DECIMAL -> Kind.DECIMAL;
          case CHAR, VARCHAR -> Kind.STRING;
          case BINARY, VARBINARY -> Kind.BYTES;
          case DATE -> Kind.DATE;
          case TIMESTAMP_WITHOUT_TIME_ZONE -> Kind.DATETIME;
          case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> Kind.TIMESTAMP;
          default -> null;
        };
    boolean time = kind == Kind.DATETIME || kind == Kind.TIMESTAMP;
    if (kind == null || time && LogicalTypeChecks.getPrecision(type) > MICROS) {
      return null;
    }
    return type instanceof DecimalType decimal
        ? new Column(name, kind, decimal.getPrecision(), decimal.getScale(), null)
        : of(name, kind);
  }

  public Column collated(String newCollation) {
    return new Column(name, kind, precision, scale, newCollation, content, element, nullable);
  }

  public Column named(String newName) {
    return new Column(newName, kind, precision, scale, collation, content, element, nullable);
  }

  public Column containing(Content newContent) {
    return new Column(name, kind, precision, scale, collation, newContent, element, nullable);
  }

  public Column nullable(boolean mayBeNull) {
    return new Column(name, kind, precision, scale, collation, content, element, mayBeNull);
  }

  public boolean contains(Content.Type type) {
    return content != null && content.type() == type;
  }

  public boolean holdsExactNumbers() {
    return kind == Kind.DECIMAL || WHOLE_DIGITS.containsKey(kind);
  }

  /** The most digits that an exact number has before its point. */
  public int wholeDigits() {
    return WHOLE_DIGITS.getOrDefault(kind, precision - scale);
  }

  public LogicalType logicalType() {
    DataType type =
        switch (kind) {
          case BOOLEAN -> DataTypes.BOOLEAN();
          case INT -> DataTypes.INT();
          case BIGINT, TIME -> DataTypes.BIGINT();
          case FLOAT -> DataTypes.FLOAT();
          case DOUBLE -> DataTypes.DOUBLE();
          case DECIMAL -> DataTypes.DECIMAL(precision, scale);
          case STRING -> DataTypes.STRING();
          case BYTES -> DataTypes.BYTES();
          case DATE -> DataTypes.DATE();
          case DATETIME -> DataTypes.TIMESTAMP(MICROS);
          case TIMESTAMP -> DataTypes.TIMESTAMP_LTZ(MICROS);
          case ARRAY -> DataTypes.ARRAY(DataTypes.of(element.logicalType()));
        };
    return type.getLogicalType();
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Column that
        && name.equals(that.name)
        && kind == that.kind
        && precision == that.precision
        && scale == that.scale
        && Objects.equals(collation, that.collation)
        && Objects.equals(element, that.element)
        && nullable == that.nullable;
  }

  @Override
  public int hashCode() {
    return Objects.hash(name, kind, precision, scale, collation);
  }

  @Override
  public String toString() {
    if (kind == Kind.ARRAY) {
      return name + " ARRAY<" + element.toString().strip() + ">";
    }
    String digits = kind == Kind.DECIMAL ? "(" + precision + "," + scale + ")" : "";
    return name + " " + kind + digits + (collation == null ? "" : " COLLATE " + collation);
  }
}
