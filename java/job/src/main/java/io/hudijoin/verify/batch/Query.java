package io.hudijoin.verify.batch;

import io.hudijoin.description.Drop;
import io.hudijoin.description.Group;
import io.hudijoin.description.JobDescription.Input;
import io.hudijoin.description.JobDescription.Join;
import io.hudijoin.description.JobDescription.Select;
import io.hudijoin.description.JobDescription.Where;
import io.hudijoin.description.Latest;
import io.hudijoin.description.Union;
import io.hudijoin.expression.Expression;
import io.hudijoin.row.Column;
import io.hudijoin.row.Rows;
import io.hudijoin.row.Schema;
import io.hudijoin.verify.batch.Heading.Field;
import io.hudijoin.verify.copy.Copy;
import io.hudijoin.verify.copy.Packer;
import io.hudijoin.verify.copy.Scratch;
import io.hudijoin.verify.copy.Scratch.Space;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * What a table should hold, worked out from scratch. It follows the description as its author wrote
 * it, two tables at a time, and so rests neither on the streaming rules nor on the planner's
 * rewriting. Its sources must not change until it is closed.
 */
public final class Query implements AutoCloseable {
  /** Hears of the source rows that a row of the result comes from. */
  public interface Blame {
    /** The source may lack the key. */
    void row(Copy source, byte[] key);

    /** The job may hold any row of the source in a group that the row has left. */
    void anyRow(Copy source);
  }

  /** Which rows there are depends on one of a {@link Copy}'s unknown columns. */
  public static final class Undecidable extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  /** The rows of a source table. */
  private record Scan(Copy source, Heading heading) implements BatchRelation {
    @Override
    public void forEach(Consumer<Object[]> action) {
      Packer packer = heading.packer();
      source.rows().forEach((key, row) -> action.accept(packer.unpack(row)));
    }

    @Override
    public boolean trace(byte[] key, boolean filtered, Blame blame) {
      blame.row(source, key);
      return true;
    }
  }

  private final Function<Input, Copy> sources;
  private final Expression.Compiler compiler;
  private final Scratch scratch;
  private final List<Space> spaces = new ArrayList<>();
  private final Set<Integer> pairs;
  private final BatchRelation result;
  private int joins;

  /**
   * {@code pairs} numbers the joins that have a key of their own even if their right side is
   * unique. Each is numbered before its inputs, from 1.
   */
  public Query(
      Input input,
      Set<Integer> pairs,
      Function<Input, Copy> sources,
      Expression.Compiler compiler,
      Scratch scratch) {
    this.pairs = pairs;
    this.sources = sources;
    this.compiler = compiler;
    this.scratch = scratch;
    result = relation(input);
  }

  /** The result's rows by their keys, packed as those of the given table are. */
  public Space rows(Schema table) {
    Heading heading = result.heading();
    if (!Set.copyOf(heading.columns()).equals(Set.copyOf(table.columns()))
        || heading.key().size() != table.key().size()) {
      throw new IllegalStateException(
          "The batch join gives %s with the key at %s for the table %s"
              .formatted(heading.columns(), Arrays.toString(heading.keyPositions()), table));
    }
    if (result instanceof Scan scan && heading.columns().equals(table.columns())) {
      return scan.source().rows();
    }
    int[] order = heading.positions(table.names());
    Packer packer = new Packer(table);
    Space rows = space();
    result.forEach(
        row -> {
          Object[] ordered = Rows.pick(row, order);
          rows.put(packer.key(ordered), packer.pack(ordered));
        });
    return rows;
  }

  /** The columns whose values cannot be worked out. */
  public List<String> unknown() {
    return result.heading().fields().stream()
        .filter(field -> !field.known())
        .map(Field::name)
        .toList();
  }

  /**
   * Names the source rows that decide whether the result has a row of some key, and which. Returns
   * false if the job may hold one more, which is gone and whose key cannot be told. The rows of a
   * group are named only the first time.
   */
  public boolean trace(byte[] key, Blame blame) {
    return result.trace(key, false, blame);
  }

  @Override
  public void close() {
    spaces.forEach(Space::close);
  }

  private BatchRelation relation(Input input) {
    if (input instanceof Select select) {
      return Mapped.select(relation(select.input()), select.columns(), compiler);
    } else if (input instanceof Where where) {
      return Mapped.where(relation(where.input()), where.condition(), compiler);
    } else if (input instanceof Join join) {
      boolean isPair = pairs.contains(++joins);
      return join(join, isPair, relation(join.left()), relation(join.right()));
    } else if (input instanceof Drop drop) {
      return Mapped.drop(relation(drop.input()), drop.columns());
    } else if (input instanceof Group group) {
      return Grouped.aggregate(relation(group.input()), group, compiler, this::space);
    } else if (input instanceof Latest latest) {
      return Grouped.latest(relation(latest.input()), latest, this::space);
    } else if (input instanceof Union union) {
      Map<String, BatchRelation> branches = new LinkedHashMap<>();
      union.branches().forEach((name, branch) -> branches.put(name, relation(branch)));
      return Branches.of(union.column(), branches);
    }
    Copy source = sources.apply(input);
    return new Scan(source, Heading.of(source));
  }

  private BatchRelation join(
      Join join, boolean isPair, BatchRelation leftInput, BatchRelation rightInput) {
    Heading one = leftInput.heading();
    Heading other = rightInput.heading();
    List<Side.Term> from = new ArrayList<>();
    List<Side.Term> to = new ArrayList<>();
    for (String name : new TreeSet<>(join.on().keySet())) {
      Column leftColumn = one.field(name).requireKnown().column();
      Column rightColumn = other.field(join.on().get(name)).requireKnown().column();
      String collation = JoinColumns.collation(join, leftColumn, rightColumn);
      from.add(Side.Term.of(one, leftColumn, rightColumn, collation));
      to.add(Side.Term.of(other, rightColumn, leftColumn, collation));
    }
    boolean full = join.how().equals("full");
    Side left = new Side(leftInput, full || join.how().equals("left"), from, this::space);
    Side right = new Side(rightInput, full || join.how().equals("right"), to, this::space);
    boolean paired = isPair || right.kept || !right.isUnique();
    JoinColumns columns = new JoinColumns(join, one, other, paired);
    return paired
        ? new Pairs(left, right, columns, columns.heading)
        : new LookUp(left, right, columns, columns.heading);
  }

  private Space space() {
    Space space = scratch.space();
    spaces.add(space);
    return space;
  }
}
