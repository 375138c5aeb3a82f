package io.hudijoin.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudijoin.progress.Board;
import io.hudijoin.progress.CatchUp;
import io.hudijoin.progress.Note;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A server, its mirror, and a wide table that reads the mirror, under a manual clock. */
class LagTest {
  private Board board;
  private Lag lag;

  @BeforeEach
  void start(@TempDir Path folder) {
    board = new Board(folder.toString());
    lag = newRun();
  }

  @Test
  void aChangeCountsUntilTheLastTableHasCommittedIt() {
    lag.observe("mysql", 50, 1000);
    checkpoint(1, 50, 1, 0, 0);
    assertThat(asOf(1100)).containsExactly(1000L, Lag.UNKNOWN);

    lag.observe("mysql", 60, 2000);
    board.post("mysql", new Note(2, 60, Map.of()));
    board.post("read", new Note(2, 1, Map.of()));
    assertThat(asOf(2100)).containsExactly(1000L, Lag.UNKNOWN);

    checkpoint(2, 60, 2, 1, 1);
    assertThat(asOf(2200)).containsExactly(2000L, 1000L);
    checkpoint(3, 60, 2, 2, 2);
    assertThat(asOf(2300)).containsExactly(2000L, 2000L);
    assertThat(lag.read(2300).idle()).isFalse();

    lag.save();
    lag = newRun();
    assertThat(asOf(9000)).containsExactly(2000L, 2000L);
  }

  @Test
  void aQuietServerIsIdleAndOneThatIsNotReadStandsStill() {
    for (int second = 1; second <= 5; second++) {
      lag.observe("mysql", 50, second * 1000);
      checkpoint(second, 50, 1, 1, 1);
      lag.read(second * 1000 + 1);
    }
    assertThat(lag.read(5001).idle()).isTrue();
    assertThat(lag.read(5001).movedAt()).isEqualTo(5001);

    for (int second = 6; second <= 9; second++) {
      lag.observe("mysql", 60, second * 1000);
      checkpoint(second, 50, 1, 1, 1);
      assertThat(lag.read(second * 1000 + 1).movedAt()).isEqualTo(5001);
    }
    assertThat(asOf(9001)).containsExactly(5000L, 5000L);
  }

  @Test
  void aChangeCountsUntilItsFanOutIsOver() {
    lag.observe("mysql", 50, 1000);
    checkpoint(1, 50, 1, 1, 1);
    assertThat(asOf(1100)).containsExactly(1000L, 1000L);

    lag.observe("mysql", 60, 2000);
    checkpoint(2, 60, 2, 2, 2);
    board.post("join", new Note(2, 1, Map.of("rewriting", 1L)));
    assertThat(asOf(2100)).containsExactly(2000L, 1000L);

    checkpoint(3, 60, 2, 2, 3);
    assertThat(asOf(2200)).containsExactly(2000L, 2000L);
  }

  private Lag newRun() {
    return new Lag(
        board,
        List.of(
            new CatchUp.Stage("mirror", List.of("mysql"), List.of(), List.of("read")),
            new CatchUp.Stage("wide", List.of("read"), List.of("join"), List.of())),
        List.of("mysql"));
  }

  private void checkpoint(long id, long binlog, long mirror, long read, long wide) {
    Map.of(
            "mysql",
            binlog,
            Board.table("mirror"),
            mirror,
            "read",
            read,
            Board.table("wide"),
            wide,
            "join",
            id)
        .forEach((part, position) -> board.post(part, new Note(id, position, Map.of())));
  }

  private List<Long> asOf(long now) {
    Map<String, Lag.Table> tables = lag.read(now).tables();
    return List.of(tables.get("mirror").asOf(), tables.get("wide").asOf());
  }
}
