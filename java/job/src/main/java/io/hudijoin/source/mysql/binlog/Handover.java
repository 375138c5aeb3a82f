package io.hudijoin.source.mysql.binlog;

import io.hudijoin.codec.Json;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.source.mysql.table.ColumnLayout;
import io.hudijoin.source.mysql.table.TableName;
import io.hudijoin.source.mysql.values.DebeziumTableStub;
import io.hudijoin.storage.Location;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.cdc.connectors.mysql.source.offset.BinlogOffset;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlBinlogSplit;

/** The notes in the job's record through which one source takes over the tables of another. */
public record Handover(ProgressStore store, String source) implements Serializable {
  /** A table's definition. */
  public record Layout(TableName table, ColumnLayout layout) {}

  /**
   * The definitions that a source follows. They are the same at each place from {@code since} on.
   */
  public record Offer(long since, List<Layout> layouts) {}

  /** They are for a split that is saved no later than {@code until}. */
  private record Adoption(long until, List<Layout> layouts) {}

  /** Posts them as a checkpoint is taken, unless {@code last} has them. Returns what is posted. */
  public Offer offer(MySqlBinlogSplit split, Offer last) {
    List<Layout> layouts = new ArrayList<>();
    DebeziumTableStub.layouts(split.getTableSchemas())
        .forEach((table, layout) -> layouts.add(new Layout(table, layout)));
    if (last != null && Set.copyOf(last.layouts).equals(Set.copyOf(layouts))) {
      return last;
    }
    Offer offer = new Offer(ResumePoint.of("", split.getStartingOffset()).position(), layouts);
    Json.writeSynced(note("offer"), offer);
    return offer;
  }

  public Optional<Offer> offered() {
    return Json.read(note("offer"), Offer.class);
  }

  public void askToWait() {
    Json.write(note("wait"), true);
  }

  /** True once for each request. */
  public boolean isAskedToWait() {
    boolean asked = note("wait").exists();
    if (asked) {
      note("wait").delete();
    }
    return asked;
  }

  public void adopt(long until, List<Layout> layouts) {
    Json.writeSynced(note("adoption"), new Adoption(until, layouts));
  }

  /** What a split that was saved at this place lacks. */
  List<Layout> adopted(BinlogOffset saved) {
    return Json.read(note("adoption"), Adoption.class)
        .filter(adoption -> ResumePoint.of("", saved).position() <= adoption.until)
        .map(Adoption::layouts)
        .orElse(List.of());
  }

  private Location note(String name) {
    return store.file(source + ":" + name);
  }
}
