package io.hudijoin.row.collation;

import com.ibm.icu.lang.UCharacter;
import com.ibm.icu.text.CollationElementIterator;
import com.ibm.icu.text.Collator;
import com.ibm.icu.text.Normalizer2;
import com.ibm.icu.text.RuleBasedCollator;
import com.ibm.icu.text.UnicodeSet;
import com.ibm.icu.util.ULocale;
import com.ibm.icu.util.VersionInfo;
import io.hudijoin.error.Cause;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Facts about characters, from ICU 58. It has Unicode 9, as MySQL's 0900 collations do, whereas the
 * JVM's Unicode moves with each release. Thread-safe.
 */
final class Icu {
  private static final int VERSION = 58;
  private static final int CONTINUATION = 0xC0;

  /** A collation element: the weights of a letter, of its accent, and of its case or form. */
  record Element(int primary, int secondary, int tertiary) {}

  private final Normalizer2 normalizer;
  private final RuleBasedCollator collator;

  Icu() {
    if (VersionInfo.ICU_VERSION.getMajor() != VERSION) {
      throw Cause.ENVIRONMENT.refusal(
          "The class path has ICU4J %s, but hudijoin needs %d to compare text as MySQL does."
              .formatted(VersionInfo.ICU_VERSION, VERSION),
          "remove the other icu4j jar, or put hudijoin's before it.");
    }
    normalizer = Normalizer2.getNFCInstance();
    collator = (RuleBasedCollator) Collator.getInstance(ULocale.ROOT).freeze();
  }

  boolean isInUnicode(int major, int minor, int codePoint) {
    VersionInfo age = UCharacter.getAge(codePoint);
    return age.getMajor() > 0
        && (age.getMajor() < major || (age.getMajor() == major && age.getMinor() <= minor));
  }

  /** One step of canonical decomposition. Empty if there is none. */
  int[] parts(int codePoint) {
    String parts = normalizer.getRawDecomposition(codePoint);
    return parts == null ? new int[0] : parts.codePoints().toArray();
  }

  /** The ideograph that has a primary weight, or null. */
  Integer ideograph(int primary) {
    return Integer.compareUnsigned(primary, elements('一').get(0).primary) < 0
        ? null
        : Ideographs.BY_PRIMARY.get(primary);
  }

  /** Loaded only once a text has one. */
  private static final class Ideographs {
    static final Map<Integer, Integer> BY_PRIMARY = new HashMap<>();

    static {
      Icu icu = new Icu();
      for (String each : new UnicodeSet("[:Unified_Ideograph:]")) {
        int codePoint = each.codePointAt(0);
        BY_PRIMARY.put(icu.elements(codePoint).get(0).primary, codePoint);
      }
    }
  }

  /** The elements of a character on its own, in the root collation. */
  List<Element> elements(int codePoint) {
    List<Element> elements = new ArrayList<>();
    CollationElementIterator halves =
        collator.getCollationElementIterator(Character.toString(codePoint));
    for (int half = halves.next();
        half != CollationElementIterator.NULLORDER;
        half = halves.next()) {
      int primary = CollationElementIterator.primaryOrder(half);
      int secondary = CollationElementIterator.secondaryOrder(half);
      int tertiary = CollationElementIterator.tertiaryOrder(half);
      if ((tertiary & CONTINUATION) == CONTINUATION) {
        Element high = elements.remove(elements.size() - 1);
        int form = high.tertiary | (tertiary & ~CONTINUATION);
        elements.add(new Element(high.primary | primary, high.secondary | secondary, form));
      } else if (half != CollationElementIterator.IGNORABLE) {
        elements.add(new Element(primary << 16, secondary << 8, tertiary << 8));
      }
    }
    return elements;
  }
}
