package io.hudijoin.plan.join;

import io.hudijoin.plan.Node;
import io.hudijoin.plan.Node.Arm;
import io.hudijoin.plan.Node.Star;
import io.hudijoin.plan.Term;
import io.hudijoin.row.Column;
import io.hudijoin.row.Schema;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Finds the place for a look-up at which the fewest rows are stored twice. */
final class Stars {
  private Stars() {}

  /** A new star, with no TTL on its driver. */
  static Star of(String id, Node driver, Arm arm, boolean repairs) {
    return star(id, driver, List.of(inKeyOrder(arm, driver)), 0, repairs);
  }

  /**
   * Puts an arm into a star if its join columns all come from one table. The driver's make the star
   * wider, and those of a looked-up table make a snowflake.
   *
   * <p>The second is sound since a NULL matches nothing: A LEFT B LEFT C is A LEFT (B LEFT C), and
   * A LEFT B INNER C is A INNER (B INNER C).
   *
   * @param repairs whether the arm's TTL, if it has one, asks for repair
   */
  static Optional<Star> widen(Star star, String id, Arm arm, boolean repairs) {
    List<Arm> arms = new ArrayList<>(star.arms());
    if (hasJoinColumns(star.driver(), arm)) {
      arms.add(inKeyOrder(arm, star.driver()));
      return Optional.of(
          star(star.id(), star.driver(), arms, star.ttlMillis(), star.repairs() || repairs));
    }
    for (int slot = 0; slot < arms.size(); slot++) {
      Arm parent = arms.get(slot);
      // A table whose rows retire must stay as its mirror has it.
      if (hasJoinColumns(parent.input(), arm) && parent.ttlMillis() == 0) {
        Optional<Star> wider =
            parent.input() instanceof Star inner
                ? widen(inner, id, arm, repairs)
                : Optional.empty();
        Star nested = wider.orElseGet(() -> of(id, parent.input(), arm, repairs));
        arms.set(slot, parent.with(nested, parent.required() || arm.required()));
        return Optional.of(star(star.id(), star.driver(), arms, star.ttlMillis(), star.repairs()));
      }
    }
    return Optional.empty();
  }

  private static boolean hasJoinColumns(Node node, Arm arm) {
    return arm.from().stream().map(Term::column).allMatch(node.schema().names()::contains);
  }

  /** So that a shared key has the same bytes on both sides. */
  private static Arm inKeyOrder(Arm arm, Node driver) {
    List<String> key = driver.schema().key();
    List<Integer> order =
        IntStream.range(0, arm.from().size())
            .boxed()
            .sorted(Comparator.comparing(i -> key.indexOf(arm.from().get(i).column())))
            .toList();
    List<Term> from = order.stream().map(arm.from()::get).toList();
    List<Term> to = order.stream().map(arm.to()::get).toList();
    return new Arm(arm.input(), from, to, arm.required(), arm.ttlMillis());
  }

  static Star star(String id, Node driver, List<Arm> arms, long ttlMillis, boolean repairs) {
    List<Column> columns = new ArrayList<>(driver.schema().columns());
    arms.forEach(arm -> columns.addAll(arm.input().schema().columns()));
    Schema schema = new Schema(columns, driver.schema().key(), driver.schema().uniques());
    return new Star(id, driver, arms, ttlMillis, repairs, schema);
  }
}
