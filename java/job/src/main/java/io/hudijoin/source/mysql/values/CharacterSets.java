package io.hudijoin.source.mysql.values;

import io.hudijoin.source.mysql.server.ServerLookups;
import io.hudijoin.source.mysql.statement.Tokens;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntBinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Decodes the binlog's text as the server does for the snapshot. Java's tables differ from MySQL's,
 * so outside UTF-8 the server is asked for each character, once.
 */
public final class CharacterSets {
  private static final String BYTES =
      IntStream.range(0, 256)
          .mapToObj(n -> "SELECT " + n + " n")
          .collect(Collectors.joining(" UNION ALL ", "(", ")"));

  private final ServerLookups server;
  private final Map<String, Set<Integer>> ambiguous = new HashMap<>();
  private final Map<String, Function<byte[], String>> decoders = new HashMap<>();

  public CharacterSets(ServerLookups server) {
    this.server = server;
  }

  public Function<byte[], String> decoder(String characterSet) {
    if (characterSet.startsWith("utf8") || characterSet.equals("binary")) {
      return bytes -> new String(bytes, StandardCharsets.UTF_8);
    }
    return decoders.computeIfAbsent(characterSet, this::askingDecoder);
  }

  /** The characters that do not tell their code: several give them, or they convert to another. */
  public Set<Integer> ambiguous(String characterSet) {
    return ambiguous.computeIfAbsent(characterSet, this::findAmbiguous);
  }

  private Set<Integer> findAmbiguous(String characterSet) {
    // A code that Unicode lacks gives one of these, whatever its length.
    Set<Integer> found = new HashSet<>(Set.of((int) '?', (int) '\ufffd'));
    String codes = "SELECT CHAR(n) code FROM " + BYTES + " a";
    int width = server.bytesOf(characterSet);
    String pairs = " UNION ALL SELECT CHAR(%sa.n, b.n) FROM %s a, %s b WHERE a.n > 128";
    codes += width > 1 ? pairs.formatted("", BYTES, BYTES) : "";
    codes += width == 3 ? pairs.formatted("143, ", BYTES, BYTES) : "";
    String set = Tokens.quote(characterSet);
    String text = "CONVERT(CONVERT(code USING %s) USING utf8mb4)".formatted(set);
    server.each(
        ("SELECT %1$s FROM (%2$s) c WHERE CHAR_LENGTH(%1$s) = 1"
                + " AND CAST(CONVERT(code USING %3$s) AS BINARY) = code"
                + " AND CAST(CONVERT(%1$s USING %3$s) AS BINARY) <> code")
            .formatted(text, codes, set),
        row -> found.add(row.getString(1).codePointAt(0)));
    return found;
  }

  private Function<byte[], String> askingDecoder(String characterSet) {
    IntBinaryOperator width = width(characterSet);
    Map<Integer, String> known = new HashMap<>();
    return bytes -> {
      StringBuilder text = new StringBuilder(bytes.length);
      int end;
      for (int start = 0; start < bytes.length; start = end) {
        int second = start + 1 < bytes.length ? bytes[start + 1] & 0xff : 0;
        end = Math.min(bytes.length, start + width.applyAsInt(bytes[start] & 0xff, second));
        int code = 0;
        for (int i = start; i < end; i++) {
          code = code << Byte.SIZE | bytes[i] & 0xff;
        }
        String character = known.get(code);
        if (character == null) {
          character = ask(characterSet, HexFormat.of().formatHex(bytes, start, end));
          known.put(code, character);
        }
        text.append(character);
      }
      return text.toString();
    };
  }

  private String ask(String characterSet, String hex) {
    String character =
        server.value("SELECT CONVERT(x'%s' USING %s)".formatted(hex, Tokens.quote(characterSet)));
    return character == null ? "?" : character;
  }

  /** The bytes in a character, from its first two. */
  private static IntBinaryOperator width(String characterSet) {
    return switch (characterSet) {
      case "big5", "euckr", "gb2312", "gbk" -> (first, second) -> first < 0x81 ? 1 : 2;
      case "gb18030" -> (first, second) -> first < 0x81 ? 1 : second < 0x40 ? 4 : 2;
      case "cp932", "sjis" ->
          (first, second) -> first < 0x81 || first > 0x9f && first < 0xe0 ? 1 : 2;
      case "eucjpms", "ujis" -> (first, second) -> first < 0x80 ? 1 : first == 0x8f ? 3 : 2;
      case "ucs2" -> (first, second) -> 2;
      case "utf16" -> (first, second) -> (first & 0xfc) == 0xd8 ? 4 : 2;
      case "utf16le" -> (first, second) -> (second & 0xfc) == 0xd8 ? 4 : 2;
      case "utf32" -> (first, second) -> 4;
      default -> (first, second) -> 1;
    };
  }
}
