package io.hudijoin.gateway;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Spells values as Python source. Whatever a name holds, it stays text and on one line. */
final class PythonText {
  private PythonText() {}

  static String string(String text) {
    StringBuilder literal = new StringBuilder("\"");
    for (int character : text.codePoints().toArray()) {
      if (character == '"' || character == '\\') {
        literal.append('\\').appendCodePoint(character);
      } else if (character >= ' ' && character <= '~' || Character.isLetterOrDigit(character)) {
        literal.appendCodePoint(character);
      } else {
        boolean isShort = Character.isBmpCodePoint(character);
        literal.append((isShort ? "\\u%04x" : "\\U%08x").formatted(character));
      }
    }
    return literal.append('"').toString();
  }

  /** As the arguments of a call. */
  static String strings(List<String> texts) {
    return texts.stream().map(PythonText::string).collect(Collectors.joining(", "));
  }

  static String dict(List<String> keys, List<String> values) {
    return IntStream.range(0, keys.size())
        .mapToObj(i -> string(keys.get(i)) + ": " + string(values.get(i)))
        .collect(Collectors.joining(", ", "{", "}"));
  }
}
