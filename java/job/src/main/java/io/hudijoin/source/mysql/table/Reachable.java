package io.hudijoin.source.mysql.table;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Walks a graph breadth first. */
public final class Reachable {
  private Reachable() {}

  /** The starts, and all that any number of steps leads to. */
  public static <T> Set<T> from(Stream<T> starts, Function<T, Stream<T>> step) {
    Set<T> reached = new LinkedHashSet<>();
    for (List<T> next = starts.toList(); !next.isEmpty(); ) {
      next = next.stream().filter(reached::add).flatMap(step).toList();
    }
    return reached;
  }
}
