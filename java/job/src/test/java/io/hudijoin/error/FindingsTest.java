package io.hudijoin.error;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import org.junit.jupiter.api.Test;

class FindingsTest {
  private final Findings findings = new Findings();

  @Test
  void oneRefusalHoldsEachProblemOnceWithTheCauseThatCannotPass() {
    for (int i = 0; i < 2; i++) {
      findings.note(new Refusal(Cause.TABLE_MISSING, "No a.", "make it.").about("shop.a"));
      findings.note(new Refusal(Cause.INVALID_JOB, "No b.", "name it.").about("b"));
      findings.note(new Refusal(Cause.UNREACHABLE, "No c.", "start it."));
    }
    Refusal all = catchThrowableOfType(Refusal.class, findings::requireNone);
    assertThat(all)
        .hasMessage("No a.\nFix: make it.\n\nNo b.\nFix: name it.\n\nNo c.\nFix: start it.");
    assertThat(all.cause()).isEqualTo(Cause.INVALID_JOB);
    assertThat(all.tables()).containsExactly("shop.a", "b");
  }

  @Test
  void aWarningRefusesNothing() {
    findings.warn("Short.", "lengthen it.");
    findings.warn("Short.", "lengthen it.");
    findings.requireNone();
    assertThat(findings.warnings()).containsExactly(new Finding("Short.", "lengthen it."));
  }

  @Test
  void onlyARefusalBecomesAProblem() {
    assertThat(findings.passes(() -> {})).isTrue();
    assertThat(findings.passes(() -> fail(new Refusal(Cause.STORAGE, "Full.", "free it."))))
        .isFalse();
    assertThatThrownBy(() -> findings.passes(() -> fail(new IllegalStateException())))
        .isInstanceOf(IllegalStateException.class);
    assertThat(findings.problems()).containsExactly(new Finding("Full.", "free it."));
  }

  private static void fail(RuntimeException failure) {
    throw failure;
  }
}
