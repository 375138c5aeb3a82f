package io.hudijoin.progress;

import java.util.HashMap;
import java.util.Map;

/** Counts how often verify has set out to mend the rows of each stream of a source. */
public record Repairs(ProgressStore store, String source) {
  private static final String ID = ":repairs";

  public void add(String stream) {
    Map<String, Long> counts = new HashMap<>(read());
    counts.merge(stream, 1L, Long::sum);
    store.post(source + ID, new ProgressEntry(0, 0, counts));
  }

  public Map<String, Long> read() {
    return store.read(source + ID).counts();
  }
}
