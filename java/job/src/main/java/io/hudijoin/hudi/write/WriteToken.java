package io.hudijoin.hudi.write;

/**
 * The three numbers in the name of a log file of version 6. The rest of that name does not tell
 * which write has made the file, so we put its instant here, in parts that each fit an int.
 */
public final class WriteToken {
  private WriteToken() {}

  static String of(String instant) {
    return instant.replaceFirst("(.{8})(.{6})(.{3})", "$1-$2-$3");
  }

  public static String instant(String token) {
    return token.replace("-", "");
  }
}
