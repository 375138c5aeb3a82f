package io.hudijoin.error;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;

/** Finds the name that someone meant to type. */
public final class Spelling {
  private static final double LEAST_LIKENESS = 0.6;

  private Spelling() {}

  /** A sentence that offers the nearest known name, with a space before it, or nothing. */
  public static String suggest(String name, Collection<String> known) {
    return known.stream()
        .filter(each -> likeness(each, name) >= LEAST_LIKENESS)
        .max(
            Comparator.comparingDouble((String each) -> likeness(each, name))
                .thenComparing(String.CASE_INSENSITIVE_ORDER))
        .map(near -> " Did you mean " + near + "?")
        .orElse("");
  }

  /** From 0 to 1, by Ratcliff and Obershelp's measure, without regard to case. */
  private static double likeness(String one, String other) {
    int shared = shared(one.toLowerCase(Locale.ROOT), other.toLowerCase(Locale.ROOT));
    return 2.0 * shared / (one.length() + other.length());
  }

  /** The length of the longest common substring, and of what is shared on either side of it. */
  private static int shared(String one, String other) {
    int start = 0;
    int length = 0;
    for (int i = 0; i + length < one.length(); i++) {
      while (i + length < one.length() && other.contains(one.substring(i, i + length + 1))) {
        start = i;
        length++;
      }
    }
    if (length == 0) {
      return 0;
    }
    int match = other.indexOf(one.substring(start, start + length));
    return length
        + shared(one.substring(0, start), other.substring(0, match))
        + shared(one.substring(start + length), other.substring(match + length));
  }
}
