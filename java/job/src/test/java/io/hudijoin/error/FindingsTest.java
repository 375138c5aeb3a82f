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
      findings.note(Cause.TABLE_MISSING.refusal("No a.", "make it.").about("shop.a"));
      findings.note(Cause.INVALID_JOB.refusal("No b.", "name it.").about("b"));
      findings.note(Cause.UNREACHABLE.refusal("No c.", "start it."));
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
    assertThat(findings.passes(() -> fail(Cause.STORAGE.refusal("Full.", "free it.")))).isFalse();
    assertThatThrownBy(() -> findings.passes(() -> fail(new IllegalStateException())))
        .isInstanceOf(IllegalStateException.class);
    assertThat(findings.problems()).containsExactly(new Finding("Full.", "free it."));
  }

  private static void fail(RuntimeException failure) {
    throw failure;
  }
}
