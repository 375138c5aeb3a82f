package io.hudijoin.row.collation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hudijoin.error.Refusal;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What needs no server. tests/join/test_collations.py compares the weights with MySQL's. */
class CollationTest {
  private static byte[] weigh(String collation, String text) {
    return Collation.named(collation).orElseThrow().weigh(text.getBytes(StandardCharsets.UTF_8));
  }

  private static String digest(String collation, int last) throws Exception {
    MessageDigest digest = MessageDigest.getInstance("SHA-256");
    for (int codePoint = 0; codePoint <= last; codePoint++) {
      try {
        digest.update(weigh(collation, Character.toString(codePoint) + "x "));
      } catch (Refusal outsideTheCharset) {
        digest.update((byte) 0);
      }
    }
    return HexFormat.of().formatHex(digest.digest(), 0, 8);
  }

  /** If this fails, saved joins would lose their partners. Mend the code, not the digests. */
  @Tag("slow")
  @ParameterizedTest
  @CsvSource({
    "utf8mb4_0900_ai_ci, 0x10FFFF, 778459acae65e888",
    "utf8mb4_0900_as_ci, 0x10FFFF, 0195ab589556017f",
    "utf8mb4_0900_as_cs, 0x10FFFF, 637acdc0d5bd634f",
    "utf8mb4_unicode_520_ci, 0x10FFFF, 2d69d4a46269a293",
    "utf8mb4_unicode_ci, 0x10FFFF, 6987370933c1c469",
    "utf8mb4_general_ci, 0x10FFFF, d002b8befb3f2fb6",
    "utf8mb4_bin, 0xFFFF, 2c987115a07dbe9b",
    "latin1_swedish_ci, 0x2122, ecaf5fdc5c93d689",
    "latin1_general_ci, 0x2122, 58b089d451669ecc",
    "latin1_general_cs, 0x2122, 48108b46d6b0b6df",
    "ascii_general_ci, 0xFF, 2522774921157cf3"
  })
  void weightsAreThoseThatSavedStateHas(String collation, int last, String expected)
      throws Exception {
    assertThat(digest(collation, last)).as(collation).isEqualTo(expected);
  }

  @Tag("slow")
  @Test
  void threadsThatFillOneTableAtOnceAgree() throws Exception {
    String expected = digest("utf8mb4_unicode_ci", 0xFFFF);
    Callable<String> task = () -> digest("ucs2_unicode_ci", 0xFFFF);
    ExecutorService threads = Executors.newFixedThreadPool(3);
    try {
      for (Future<String> result : threads.invokeAll(List.of(task, task, task))) {
        assertThat(result.get()).isEqualTo(expected);
      }
    } finally {
      threads.shutdown();
    }
  }

  @Test
  void exactIsForByteEqualityAlone() {
    assertThat(
            Stream.of("binary", "utf8mb4_0900_bin", "utf8mb4_bin", "utf8mb4_0900_as_cs")
                .filter(name -> Collation.named(name).orElseThrow() == Collation.EXACT))
        .containsExactly("binary", "utf8mb4_0900_bin");
  }

  @Test
  void otherNamesAreNotMatched() {
    assertThat(Stream.of(null, "", "general_ci", "utf8mb4_tr_0900_ai_ci", "cp1251_general_ci"))
        .allMatch(name -> Collation.named(name).isEmpty());
  }

  @Test
  void utf8IsTheOldNameOfUtf8mb3() {
    assertThat(weigh("utf8_general_ci", "Á ")).isEqualTo(weigh("utf8mb3_general_ci", "a"));
    assertThat(Collation.between("utf8_general_ci", "utf8mb3_general_ci")).isPresent();
    assertThat(Collation.between("utf8mb3_general_ci", "utf8_bin")).contains("utf8_bin");
    assertThat(Collation.between("latin1_bin", "utf8_general_ci")).contains("utf8_general_ci");
  }

  @Test
  void aCharacterOutsideTheCharsetIsRefused() {
    assertThatThrownBy(() -> weigh("latin1_swedish_ci", "caf\uFFFD"))
        .isInstanceOf(Refusal.class)
        .hasMessageContainingAll("U+FFFD", "latin1_swedish_ci", "collate=\"binary\"");
  }

  @Test
  void onlyTheUnicodeCollationsNeedIcu() throws Exception {
    URL[] ours = {Collation.class.getProtectionDomain().getCodeSource().getLocation()};
    try (URLClassLoader withoutIcu = new URLClassLoader(ours, null)) {
      Class<?> type = withoutIcu.loadClass(Collation.class.getName());
      Method named = type.getMethod("named", String.class);
      for (String name : List.of("binary", "utf8mb4_bin", "latin1_swedish_ci")) {
        assertThat((Optional<?>) named.invoke(null, name)).isPresent();
      }
      assertThatThrownBy(() -> named.invoke(null, "utf8mb4_0900_ai_ci"))
          .cause()
          .hasMessageContaining("com/ibm/icu");
    }
  }
}
