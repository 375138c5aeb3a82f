package io.hudijoin.source.mysql.table;

/** What a server knows of its character sets. */
public interface Collations {
  String defaultOf(String characterSet);

  String collationById(int id);

  /** The most that one character takes. */
  int bytesOf(String characterSet);

  /** What is left of a text in a character set, which may lack some of its characters. */
  String stored(String text, String characterSet);

  /** MySQL has two names for its three-byte UTF-8. */
  static String canonical(String name) {
    return name == null ? null : name.replaceFirst("^utf8(?=_|$)", "utf8mb3");
  }

  static String characterSetOf(String collation) {
    return collation.split("_")[0];
  }
}
