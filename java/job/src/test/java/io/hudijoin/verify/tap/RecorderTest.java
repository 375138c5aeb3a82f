package io.hudijoin.verify.tap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hudijoin.codec.Json;
import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import io.hudijoin.row.Rows;
import io.hudijoin.row.Schema;
import io.hudijoin.storage.Location;
import io.hudijoin.verify.copy.Packer;
import io.hudijoin.verify.copy.Scratch;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A row is written "key=value", and a delete as its key alone. */
class RecorderTest {
  private final Packer packer =
      new Packer(
          new Schema(List.of(Column.of("k", Kind.INT), Column.of("v", Kind.INT)), List.of("k")));

  @TempDir private Path folder;
  private Location home;
  private Watch watch;
  private Recorder task;
  private Line line;

  @BeforeEach
  void start() throws IOException {
    home = Location.of(folder).resolve("work");
    watch = Watch.start(home);
    task = new Recorder(watch, "tap", 0, packer);
    line = new Line(watch, "tap", 1);
  }

  @AfterEach
  void end() throws IOException {
    task.close();
  }

  @Test
  void aPatchGivesWayToEachChangeSinceItWasRight() throws IOException {
    task.passed(row("1=0"));
    barrier(1);
    task.passed(row("2=9"));
    barrier(2);
    assertThat(readTo(1)).containsExactly("1=0");
    task.passed(row("3"));
    patch("1=5", "2=5", "3=5", "4", "5");
    task.passed(row("4=9"));
    assertThat(line.patched()).isFalse();

    assertThat(barrier(3)).containsExactly("1=5", "5");
    assertThat(line.patched()).isTrue();
    assertThat(barrier(4)).isEmpty();
    assertThat(readTo(4)).containsExactly("2=9", "3", "4=9", "1=5", "5");
  }

  @Test
  void aLaterPatchSeesPastAnEarlierOne() throws IOException {
    barrier(1);
    readTo(1);
    patch("1=5");
    patch("2=5", "3=5");
    assertThat(barrier(2)).containsExactly("1=5");
    task.passed(row("2=9"));
    assertThat(barrier(3)).containsExactly("3=5");
  }

  @Test
  void aTaskThatHasRestartedCannotGoOn() throws IOException {
    barrier(1);
    assertThatThrownBy(() -> new Recorder(watch, "tap", 0, packer))
        .isInstanceOf(FileAlreadyExistsException.class);
  }

  @Test
  void aWatchEndsWithItsVerifierWhateverThatOnesClockSays() {
    Watch.Lookout lookout = new Watch.Lookout();
    for (int minutes = 0; minutes <= 12; minutes += 6) {
      Json.write(home.parent().resolve("alive.json"), minutes);
      assertThat(lookout.current(home, TimeUnit.MINUTES.toNanos(minutes))).contains(watch);
    }
    assertThat(lookout.current(home, TimeUnit.MINUTES.toNanos(18))).isEmpty();
  }

  private List<String> barrier(long checkpoint) throws IOException {
    return task.barrier(checkpoint, row -> true).stream().map(this::spell).toList();
  }

  private List<String> readTo(long checkpoint) throws IOException {
    List<String> changes = new ArrayList<>();
    line.readTo(checkpoint, change -> changes.add(spell(change)));
    return changes;
  }

  private void patch(String... rows) {
    try (Scratch scratch = new Scratch(folder.resolve("rows-" + rows[0]), () -> {})) {
      Scratch.Space patch = scratch.space();
      for (String row : rows) {
        patch.put(packer.key(row(row)), row(row));
      }
      line.patch(patch);
    }
  }

  private byte[] row(String text) {
    String[] parts = text.split("=");
    Object[] row = {Integer.valueOf(parts[0]), Integer.valueOf(parts[parts.length - 1])};
    return parts.length == 1 ? packer.delete(packer.key(row)) : packer.pack(row);
  }

  private String spell(byte[] row) {
    Object[] values = packer.unpack(row);
    return values[0] + (Rows.isDelete(Rows.view(row, 2)) ? "" : "=" + values[1]);
  }
}
