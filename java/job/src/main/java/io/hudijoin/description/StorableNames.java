package io.hudijoin.description;

import java.nio.charset.StandardCharsets;
import java.text.Normalizer;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.zip.CRC32;

/**
 * Spells MySQL's names so that Hudi's readers can take them. A name that was given once stays. Of
 * other names that would be spelt alike, in any letter case, one that needs no change comes first,
 * and the rest end in a checksum of what MySQL calls them.
 */
public final class StorableNames {
  private static final int LONGEST_TABLE = 60;
  private static final int CHECKSUM_DIGITS = 6;

  private StorableNames() {}

  /** The spelling of each column that needs another. {@code given} is an earlier answer. */
  public static Map<String, String> ofColumns(List<String> columns, Map<String, String> given) {
    Map<String, String> kept = new HashMap<>(given);
    kept.keySet().retainAll(columns);
    Map<String, String> spelt =
        assign(columns, kept, StorableNames::column, name -> column(name) + checksum(name));
    spelt.entrySet().removeIf(each -> each.getKey().equals(each.getValue()));
    return spelt;
  }

  /** The name of each table's mirror. {@code given} has those that have one. */
  public static Map<String, String> ofTables(
      String prefix, List<String> tables, Map<String, String> given) {
    return assign(tables, given, name -> table(prefix, name), name -> distinctTable(prefix, name));
  }

  /** Whether {@link #ofTables} can give a table this name. */
  public static boolean isNameOf(String name, String prefix, String table) {
    return name.equals(table(prefix, table)) || name.equals(distinctTable(prefix, table));
  }

  private static Map<String, String> assign(
      List<String> names,
      Map<String, String> given,
      UnaryOperator<String> plain,
      UnaryOperator<String> distinct) {
    Map<String, String> spelt = new TreeMap<>(given);
    Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    taken.addAll(given.values());
    Map<String, String> wanted = new HashMap<>();
    names.stream()
        .filter(name -> !given.containsKey(name))
        .forEach(name -> wanted.put(name, plain.apply(name)));
    // Backwards, so that lower case comes first.
    Comparator<String> order =
        Comparator.comparing((String name) -> !wanted.get(name).endsWith(name))
            .thenComparing(name -> wanted.get(name).length() - name.length())
            .thenComparing(Comparator.reverseOrder());
    for (String name : wanted.keySet().stream().sorted(order).toList()) {
      spelt.put(name, taken.add(wanted.get(name)) ? wanted.get(name) : distinct.apply(name));
    }
    return spelt;
  }

  private static String column(String name) {
    String ascii = name.codePoints().mapToObj(StorableNames::ascii).collect(Collectors.joining());
    return Character.isDigit(ascii.charAt(0)) || ascii.startsWith("_hoodie_") ? "_" + ascii : ascii;
  }

  private static String ascii(int character) {
    char bare = Normalizer.normalize(Character.toString(character), Normalizer.Form.NFD).charAt(0);
    if (!Character.isLetterOrDigit(character)) {
      return "_";
    }
    return bare <= Byte.MAX_VALUE ? Character.toString(bare) : "u%04x".formatted(character);
  }

  private static String table(String prefix, String name) {
    String spelt = folder(prefix, name);
    return spelt.length() > LONGEST_TABLE ? distinctTable(prefix, name) : spelt;
  }

  private static String distinctTable(String prefix, String name) {
    String spelt = folder(prefix, name);
    String end = checksum(name);
    return spelt.substring(0, Math.min(spelt.length(), LONGEST_TABLE - end.length())) + end;
  }

  private static String folder(String prefix, String name) {
    return prefix + name.replaceAll("[^\\p{L}\\p{N}]", "_");
  }

  private static String checksum(String name) {
    CRC32 sum = new CRC32();
    sum.update(name.getBytes(StandardCharsets.UTF_8));
    return "_" + "%08x".formatted(sum.getValue()).substring(0, CHECKSUM_DIGITS);
  }
}
