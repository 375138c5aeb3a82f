package io.hudijoin.verify.batch;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.table.data.StringData;

/** An order of rows. It compares their ranks, so that each text is weighed only once. */
final class Ranking implements Comparator<Object[]> {
  private record Term(Function<Object[], Object> rank, Comparator<Object> order) {}

  private final List<Term> terms = new ArrayList<>();

  Ranking then(Compared column, boolean descending, boolean nullsFirst) {
    return then(column::rank, descending, nullsFirst);
  }

  private Ranking then(Function<Object[], Object> rank, boolean descending, boolean nullsFirst) {
    Comparator<Object> ascending = Ranking::compareValues;
    Comparator<Object> order = descending ? ascending.reversed() : ascending;
    terms.add(
        new Term(rank, nullsFirst ? Comparator.nullsFirst(order) : Comparator.nullsLast(order)));
    return this;
  }

  /** By the values as they are stored, with text by its bytes. NULL is least. */
  Ranking thenAsSpelt(int[] positions, boolean descending) {
    for (int i : positions) {
      then(
          row -> row[i] instanceof StringData text ? text.toBytes() : row[i],
          descending,
          !descending);
    }
    return this;
  }

  /** Leaves no two rows of a relation tied. */
  Ranking thenByKey(Heading heading, String collate, boolean descending) {
    for (int position : heading.keyPositions()) {
      then(Compared.of(heading, position, collate), descending, !descending);
    }
    return thenAsSpelt(heading.keyPositions(), descending);
  }

  Object[] rank(Object[] row) {
    return terms.stream().map(term -> term.rank.apply(row)).toArray();
  }

  @Override
  public int compare(Object[] one, Object[] other) {
    int order = 0;
    for (int i = 0; order == 0 && i < terms.size(); i++) {
      order = terms.get(i).order.compare(one[i], other[i]);
    }
    return order;
  }

  /** A fold whose result is the first row, or null if there is none. */
  Grouped.Fold<Object[]> first() {
    return new Grouped.Fold<>() {
      private Object[] first;
      private Object[] itsRank;

      @Override
      public void add(Object[] row) {
        Object[] rank = rank(row);
        if (first == null || compare(rank, itsRank) < 0) {
          first = row;
          itsRank = rank;
        }
      }

      @Override
      public Object[] result() {
        return first;
      }
    };
  }

  @SuppressWarnings("unchecked")
  private static int compareValues(Object one, Object other) {
    return one instanceof byte[] bytes
        ? Arrays.compareUnsigned(bytes, (byte[]) other)
        : ((Comparable<Object>) one).compareTo(other);
  }
}
