package io.hudijoin.row.collation;

import io.hudijoin.error.Cause;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReferenceArray;

/** Weighs texts from a table of their characters' weights, which fills as needed. Thread-safe. */
final class Weigher {
  private static final int PAGE_SIZE = 128;

  private final String collation;
  private final Weights weights;
  private final boolean padded;
  private final AtomicReferenceArray<byte[][]> pages =
      new AtomicReferenceArray<>(Character.MAX_CODE_POINT / PAGE_SIZE + 1);
  private final byte[][] ascii;

  /**
   * @param padded whether trailing spaces do not count
   */
  Weigher(String collation, Weights weights, boolean padded) {
    this.collation = collation;
    this.weights = weights;
    this.padded = padded;
    ascii = page(0);
  }

  byte[] weigh(byte[] utf8) {
    Output output = new Output(2 * utf8.length);
    int at = 0;
    while (at < utf8.length && utf8[at] >= 0) {
      output.add(ascii[utf8[at++]]);
    }
    if (at < utf8.length) {
      String rest = new String(utf8, at, utf8.length - at, StandardCharsets.UTF_8);
      for (int i = 0; i < rest.length(); ) {
        int codePoint = rest.codePointAt(i);
        output.add(weight(codePoint));
        i += Character.charCount(codePoint);
      }
    }
    return output.finish();
  }

  byte[] weight(int codePoint) {
    byte[] weight = page(codePoint / PAGE_SIZE)[codePoint % PAGE_SIZE];
    if (weight == null) {
      throw Cause.BAD_ROW.refusal(
          "A join key holds the character U+%04X, which hudijoin cannot compare as MySQL does under %s."
              .formatted(codePoint, collation),
          "pass collate=\"binary\" to join(), which compares the keys byte by byte.");
    }
    return weight;
  }

  /** Threads that race here build equal pages. */
  private byte[][] page(int number) {
    byte[][] page = pages.get(number);
    if (page == null) {
      page = new byte[PAGE_SIZE][];
      Arrays.setAll(page, i -> weights.of(number * PAGE_SIZE + i));
      pages.set(number, page);
    }
    return page;
  }

  /** Padding is by weight: a no-break space is a space where it weighs the same. */
  private final class Output {
    private final byte space = ascii[' '][0];
    private byte[] bytes;
    private int size;
    private int sizeUnpadded;

    Output(int capacity) {
      bytes = new byte[capacity];
    }

    void add(byte[] weight) {
      if (size + weight.length > bytes.length) {
        bytes = Arrays.copyOf(bytes, 2 * (size + weight.length));
      }
      // A space weighs one byte in every table, as do the ASCII letters in most.
      if (weight.length == 1) {
        bytes[size++] = weight[0];
        sizeUnpadded = weight[0] == space ? sizeUnpadded : size;
      } else if (weight.length > 1) {
        for (byte each : weight) {
          bytes[size++] = each;
        }
        sizeUnpadded = size;
      }
    }

    byte[] finish() {
      return Arrays.copyOf(bytes, padded ? sizeUnpadded : size);
    }
  }
}
