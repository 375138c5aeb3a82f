package io.hudijoin.source.kafka.versions;

import io.hudijoin.codec.Json;
import io.hudijoin.source.kafka.format.FormatOptions;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.flink.table.data.StringData;

/** What Debezium sends for a large value that an update left alone. Each type has its own form. */
public final class Placeholder {
  private static final String OPTION = "unavailable.value.placeholder";
  private static final String DEFAULT = "__debezium_unavailable_value";
  private static final String HEX = "hex:";

  /** The points that stand for a geometry and for a geography, as well-known binary. */
  private static final List<String> POINTS =
      List.of(
          base64("0101000020E6100000000000FC83D797C1000000FC83D797C1"),
          base64("0101000020E61000000C21E7FDFF7F66401842CEFBFF7F5640"));

  private final byte[] bytes;
  private final Set<String> forms = new HashSet<>();

  public Placeholder(FormatOptions options) {
    String fix = "give the text or hex: digits that Debezium has.";
    bytes = options.parsed(OPTION, Placeholder::bytes, fix).orElse(bytes(DEFAULT));
    String text = new String(bytes, StandardCharsets.UTF_8);
    String base64 = Base64.getEncoder().encodeToString(bytes);
    String urlSafe = Base64.getUrlEncoder().encodeToString(bytes);
    for (String scalar : List.of(text, base64, urlSafe, HexFormat.of().formatHex(bytes))) {
      forms.addAll(List.of(scalar, Json.print(List.of(scalar))));
    }
    forms.add(Json.print(IntStream.range(0, bytes.length).map(i -> bytes[i]).toArray()));
    forms.add(Json.print(List.of(UUID.nameUUIDFromBytes(bytes).toString())));
    forms.add(Json.print(Map.of(text, text)));
  }

  /** Takes a field as {@code JsonTree#text} gives it. */
  public boolean is(String field) {
    return forms.contains(field)
        || field.startsWith("{")
            && field.contains("\"wkb\":")
            && POINTS.stream().anyMatch(field::contains);
  }

  /** Takes a column's value, in a table that may have been given the placeholder as it came. */
  boolean isStored(Object value) {
    return value instanceof StringData text && is(text.toString())
        || value instanceof byte[] stored && Arrays.equals(stored, bytes);
  }

  private static byte[] bytes(String option) {
    byte[] bytes =
        option.startsWith(HEX)
            ? HexFormat.of().parseHex(option.substring(HEX.length()))
            : option.getBytes(StandardCharsets.UTF_8);
    if (bytes.length == 0) {
      throw new IllegalArgumentException();
    }
    return bytes;
  }

  private static String base64(String hex) {
    return Base64.getEncoder().encodeToString(HexFormat.of().parseHex(hex));
  }
}
