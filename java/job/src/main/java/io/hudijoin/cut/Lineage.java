package io.hudijoin.cut;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.SortedSet;
import java.util.stream.Stream;

/**
 * All that a table's rows pass through, in it and in the job's tables that it reads.
 *
 * @param sources the ids of the MySQL sources
 * @param parts the ids of all parts that can leave a doubt
 * @param standing one that holds for the whole run, or null
 */
public record Lineage(SortedSet<String> sources, SortedSet<String> parts, Doubt standing)
    implements Serializable {
  /** What the table holds at a checkpoint that is complete. */
  public Cut at(long checkpoint, CutNotes notes) {
    if (standing != null) {
      return Cut.doubtful(standing);
    }
    List<CutNotes.Note> left = notes.read(checkpoint, parts);
    List<Doubt> doubts =
        new ArrayList<>(left.stream().map(CutNotes.Note::doubt).filter(Objects::nonNull).toList());
    List<Position> positions =
        left.stream()
            .flatMap(note -> Stream.ofNullable(note.position()))
            .sorted(Comparator.comparing(Position::source))
            .toList();
    Cut whole = new Cut(null, positions);
    if (positions.size() < sources.size()) {
      doubts.add(Doubt.UNKNOWN);
    } else if (!Cut.agree(List.of(whole))) {
      // A refill has a source of its own, until the two are merged.
      doubts.add(Doubt.LOAD);
    }
    return doubts.stream().min(Comparator.naturalOrder()).map(Cut::doubtful).orElse(whole);
  }

  /** The same in every process. */
  public int digest() {
    return toString().hashCode();
  }
}
