package io.hudijoin.source.mysql.values;

import com.fasterxml.jackson.core.io.NumberOutput;
import com.github.shyiko.mysql.binlog.event.deserialization.AbstractRowsEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.ColumnType;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;

/**
 * Prints MySQL's binary JSON as the server does. The binlog client's printer spells numbers and
 * times in its own way, and leaves some numbers of a large document out.
 */
final class JsonText {
  /** Its answer shows the three habits in which versions differ. */
  static final String PROBE =
      "SELECT CAST(JSON_ARRAY(1e0, CHAR(31 USING utf8mb4), CAST(SPACE(58) AS BINARY)) AS CHAR)";

  private static final int LARGE_OBJECT = 1;
  private static final int LARGE_ARRAY = 3;
  private static final int LITERAL = 4;
  private static final int INT16 = 5;
  private static final int UINT16 = 6;
  private static final int INT32 = 7;
  private static final int UINT32 = 8;
  private static final int INT64 = 9;
  private static final int UINT64 = 10;
  private static final int DOUBLE = 11;
  private static final int STRING = 12;
  private static final int OPAQUE = 15;
  private static final int PLAIN_DIGITS = 15;

  private final String afterWholeDouble;
  private final char lastEscaped;
  private final String base64Break;
  private final StringBuilder text = new StringBuilder();
  private ByteBuffer in;

  JsonText(String probed) {
    afterWholeDouble = probed.contains("1.0") ? ".0" : "";
    lastEscaped = probed.contains("001f") ? '\037' : '\036';
    base64Break = probed.contains("\n") ? "\n" : "\\n";
  }

  String print(byte[] document) {
    if (document.length == 0) {
      return "null";
    }
    in = ByteBuffer.wrap(document).order(ByteOrder.LITTLE_ENDIAN);
    text.setLength(0);
    value(document[0], 1);
    return text.toString();
  }

  private void value(int type, int at) {
    switch (type) {
      case 0, LARGE_OBJECT, 2, LARGE_ARRAY -> container(type <= LARGE_OBJECT, type % 2 == 1, at);
      case LITERAL -> text.append(List.of("null", "true", "false").get(in.get(at)));
      case INT16 -> text.append(in.getShort(at));
      case UINT16 -> text.append(Short.toUnsignedInt(in.getShort(at)));
      case INT32 -> text.append(in.getInt(at));
      case UINT32 -> text.append(Integer.toUnsignedString(in.getInt(at)));
      case INT64 -> text.append(in.getLong(at));
      case UINT64 -> text.append(Long.toUnsignedString(in.getLong(at)));
      case DOUBLE -> number(in.getDouble(at));
      case STRING -> quote(new String(counted(at), StandardCharsets.UTF_8));
      case OPAQUE -> opaque(in.get(at) & 0xff, counted(at + 1));
      default -> throw new IllegalArgumentException("JSON has a value of the type " + type);
    }
  }

  /** A count and a size, then for an object the places of its keys, then those of the values. */
  private void container(boolean object, boolean large, int start) {
    int width = large ? Integer.BYTES : Short.BYTES;
    int count = offset(start, large);
    int keys = start + 2 * width;
    int values = keys + (object ? count * (width + Short.BYTES) : 0);
    text.append(object ? '{' : '[');
    for (int i = 0; i < count; i++) {
      text.append(i == 0 ? "" : ", ");
      if (object) {
        int key = keys + i * (width + Short.BYTES);
        int length = offset(key + width, false);
        quote(new String(in.array(), start + offset(key, large), length, StandardCharsets.UTF_8));
        text.append(": ");
      }
      int entry = values + i * (1 + width);
      int type = in.get(entry);
      boolean inline = type >= LITERAL && type <= (large ? UINT32 : UINT16);
      value(type, inline ? entry + 1 : start + offset(entry + 1, large));
    }
    text.append(object ? '}' : ']');
  }

  private int offset(int at, boolean large) {
    return large ? in.getInt(at) : Short.toUnsignedInt(in.getShort(at));
  }

  /** Bytes after their number, which has seven bits in each of its own. */
  private byte[] counted(int start) {
    int length = 0;
    int at = start;
    do {
      length |= (in.get(at) & 0x7f) << 7 * (at - start);
    } while (in.get(at++) < 0);
    return Arrays.copyOfRange(in.array(), at, at + length);
  }

  private void number(double value) {
    BigDecimal shortest =
        new BigDecimal(NumberOutput.toString(Math.abs(value), true)).stripTrailingZeros();
    // Java's shortest form has at least two digits.
    BigDecimal oneDigit = shortest.round(new MathContext(1));
    shortest = oneDigit.doubleValue() == Math.abs(value) ? oneDigit : shortest;
    int point = shortest.precision() - shortest.scale();
    text.append(Math.copySign(1, value) < 0 ? "-" : "");
    if (point > -PLAIN_DIGITS && (point <= PLAIN_DIGITS || shortest.scale() > 0)) {
      text.append(shortest.toPlainString()).append(shortest.scale() > 0 ? "" : afterWholeDouble);
    } else {
      text.append(shortest.movePointLeft(point - 1).stripTrailingZeros().toPlainString());
      text.append('e').append(point - 1);
    }
  }

  private void quote(String value) {
    text.append('"');
    for (char c : value.toCharArray()) {
      int named = "\"\\\b\f\n\r\t".indexOf(c);
      if (named >= 0) {
        text.append('\\').append("\"\\bfnrt".charAt(named));
      } else if (c <= lastEscaped) {
        text.append('\\').append("u%04x".formatted((int) c));
      } else {
        text.append(c);
      }
    }
    text.append('"');
  }

  private void opaque(int type, byte[] bytes) {
    if (type == ColumnType.NEWDECIMAL.getCode()) {
      byte[] digits = Arrays.copyOfRange(bytes, 2, bytes.length);
      BigDecimal number =
          AbstractRowsEventDataDeserializer.asBigDecimal(bytes[0], bytes[1], digits);
      text.append(number.setScale(bytes[1]).toPlainString());
      return;
    }
    text.append('"');
    if (type == ColumnType.TIME.getCode()) {
      text.append(Temporals.time(packed(bytes)));
    } else if (type == ColumnType.DATE.getCode()) {
      text.append(Temporals.dateTime(packed(bytes)).split(" ")[0]);
    } else if (type == ColumnType.DATETIME.getCode() || type == ColumnType.TIMESTAMP.getCode()) {
      text.append(Temporals.dateTime(packed(bytes)));
    } else {
      text.append("base64:type").append(type).append(':');
      text.append(Base64.getMimeEncoder().encodeToString(bytes).replace("\r\n", base64Break));
    }
    text.append('"');
  }

  private static long packed(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getLong();
  }
}
