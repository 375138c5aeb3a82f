package io.hudijoin.mysql.sql;

/** Finds the collation that a definition leaves unsaid. */
@FunctionalInterface
public interface Collations {
  String defaultOf(String characterSet);

  /** MySQL has two names for its three-byte UTF-8. */
  static String canonical(String name) {
    return name == null ? null : name.replaceFirst("^utf8(?=_|$)", "utf8mb3");
  }

  static String characterSetOf(String collation) {
    return collation.split("_")[0];
  }

  /** Reads the options of a table or column. With none, the inherited collation holds. */
  default String declared(Tokens options, String inherited) {
    Tokens collate = options.rest();
    Tokens characterSet = options.rest();
    if (collate.seek("COLLATE")) {
      return canonical(collate.setting());
    }
    return characterSet.seek("CHARACTER SET", "CHAR SET", "CHARSET")
        ? canonical(defaultOf(characterSet.setting()))
        : inherited;
  }
}
