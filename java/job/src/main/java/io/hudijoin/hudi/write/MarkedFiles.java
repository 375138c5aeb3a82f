package io.hudijoin.hudi.write;

import io.hudijoin.hudi.TableClient;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.table.timeline.HoodieActiveTimeline;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieInstant.State;
import org.apache.hudi.table.marker.DirectWriteMarkers;

/**
 * Deletes the files that a write has marked and will not commit, on a table of version 6. Hudi
 * would leave log files in place there, and revoke them by one more, beside a writer that is adding
 * the next. Each of our files holds one write, so it can simply go.
 */
public final class MarkedFiles {
  private MarkedFiles() {}

  /** The instant goes last, so that it can be repeated after a crash. */
  public static void rollBack(TableClient connection, String instant) {
    HoodieActiveTimeline timeline = connection.reload();
    HoodieInstant open =
        timeline.filter(each -> each.requestedTime().equals(instant)).firstInstant().get();
    deleteAllBut(connection, instant, List.of());
    new DirectWriteMarkers(connection.table(), instant).deleteMarkerDir(connection.engine(), 1);
    for (State state : List.of(State.INFLIGHT, State.REQUESTED)) {
      timeline.deleteInstantFileIfExists(
          connection.meta().createNewInstant(state, open.getAction(), instant));
    }
  }

  public static void deleteAllBut(
      TableClient connection, String instant, List<HoodieWriteStat> kept) {
    Set<String> spared = kept.stream().map(HoodieWriteStat::getPath).collect(Collectors.toSet());
    try {
      for (String marker :
          new DirectWriteMarkers(connection.table(), instant).allMarkerFilePaths()) {
        String file = marker.replaceFirst("\\.marker\\.[A-Z]+$", "");
        if (!spared.contains(file)) {
          connection.meta().getStorage().deleteFile(connection.file(file));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
