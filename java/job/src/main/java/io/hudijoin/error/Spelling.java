package io.hudijoin.error;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import org.apache.commons.text.similarity.LongestCommonSubsequence;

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

  /** From 0 to 1: the part of their letters that they have in one order, in any case. */
  private static double likeness(String one, String other) {
    int shared =
        new LongestCommonSubsequence()
            .apply(one.toLowerCase(Locale.ROOT), other.toLowerCase(Locale.ROOT));
    return 2.0 * shared / (one.length() + other.length());
  }
}
