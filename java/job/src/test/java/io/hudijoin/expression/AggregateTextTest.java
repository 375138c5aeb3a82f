package io.hudijoin.expression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.hudijoin.error.Refusal;
import io.hudijoin.expression.AggregateCall.Function;
import io.hudijoin.expression.AggregateCall.Order;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AggregateTextTest {
  @Test
  void aCallIsTakenApart() {
    String text =
        "LISTAGG(CONCAT(a, ')'), '''' ORDER BY b[1] DESC, `order` NULLS LAST) filter (where c IN"
            + " (1, 2))";
    List<Order> order = List.of(new Order("b[1]", true, false), new Order("`order`", false, false));

    assertThat(AggregateText.parse(text).calls().values())
        .containsExactly(
            new AggregateCall(
                text, Function.LISTAGG, false, "CONCAT(a, ')')", order, "c IN (1, 2)", "'", false));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "listagg(DISTINCT a, '; ' ORDER BY a DESC)",
        "listagg(distinct a, '; ') WITHIN GROUP (ORDER BY `a` DESC)",
        "GROUP_CONCAT(DISTINCT a ORDER BY a DESC SEPARATOR '; ')"
      })
  void aListIsSpeltAsInAnyDialect(String text) {
    AggregateCall call = AggregateText.parse(text).calls().values().iterator().next();

    assertThat(
            List.of(
                call.function(),
                call.distinct(),
                call.argument(),
                call.separator(),
                call.order().get(0).descending()))
        .isEqualTo(List.of(Function.LISTAGG, true, "a", "; ", true));
  }

  @Test
  void textsCommentsAndColumnsHoldNoCalls() {
    String text =
        "CASE WHEN `sum` = 'max(a)' /* min(a) */ THEN count(*) ELSE sum (sum) END -- avg(a)";
    AggregateText parsed = AggregateText.parse(text);

    assertThat(parsed.calls().values())
        .extracting(AggregateCall::text)
        .containsExactly("count(*)", "sum (sum)");
    assertThat(parsed.inFull(parsed.rest())).isEqualTo(text);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          sum(a                               | ends where it needs ")"
          sum()                               | needs an expression
          count(DISTINCT a, b)                | has "," where
          sum(max(a))                         | inside another
          sum(a) OVER (ORDER BY b)            | has a window
          max(a ORDER BY b)                   | Only a list has an order
          array_agg(DISTINCT a ORDER BY b)    | sorts DISTINCT values by something else
          listagg(a, b)                       | a separator in single quotes
          """)
  void refusals(String text, String words) {
    assertThat(assertThrows(Refusal.class, () -> AggregateText.parse(text)))
        .hasMessageContaining(words);
  }
}
