package io.hudijoin.error;

/** A problem or a warning as its reader sees it: what was found, and the fix. */
public record Finding(String found, String fix) {
  @Override
  public String toString() {
    return found + "\nFix: " + fix;
  }
}
