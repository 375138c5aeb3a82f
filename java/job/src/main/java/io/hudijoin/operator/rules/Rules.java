package io.hudijoin.operator.rules;

import java.io.Serializable;
import java.util.stream.Stream;

/** What one task of an operator does. Its {@link Host} makes every call, one at a time. */
public interface Rules {
  /** No work is waiting. */
  long IDLE = -1;

  /** Rules that these are made of. By default the four calls below go to each, in this order. */
  default Stream<Rules> parts() {
    return Stream.empty();
  }

  /** Runs ahead of each barrier, and puts out all that the checkpoint cannot hold. */
  default void barrier(long checkpoint) {
    parts().forEach(part -> part.barrier(checkpoint));
  }

  /** Not called for every checkpoint that completes. */
  default void completed(long checkpoint) {
    parts().forEach(part -> part.completed(checkpoint));
  }

  /**
   * Does a short piece of long work. It is called after each of the two above.
   *
   * @return the milliseconds until it should be called again, or {@link #IDLE}
   */
  default long work() {
    return parts().mapToLong(Rules::work).filter(delay -> delay != IDLE).min().orElse(IDLE);
  }

  default void close() {
    parts().forEach(Rules::close);
  }

  /** Rules with one input. */
  interface One<A> extends Rules {
    void accept(A message);
  }

  /** Rules with two inputs. */
  interface Two<A, B> extends Rules {
    void first(A message);

    void second(B message);
  }

  /** Starts or resumes the rules in a task. */
  interface Factory<R extends Rules> extends Serializable {
    R create(Host host);
  }
}
