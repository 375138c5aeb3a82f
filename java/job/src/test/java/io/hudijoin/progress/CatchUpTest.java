package io.hudijoin.progress;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CatchUpTest {
  @TempDir Path folder;

  @Test
  void waitsForEachHopInTurnWhileEverythingKeepsMoving() {
    Board board = new Board(folder.toString());
    CatchUp wait =
        new CatchUp(
            board,
            List.of(
                new CatchUp.Stage("mirror", List.of("mysql"), "read"),
                new CatchUp.Stage("wide", List.of("read"), null)),
            Map.of("mysql", 100L));
    record Post(String id, long checkpoint, long position) {}
    List<Post> notEnough =
        List.of(
            new Post(Board.table("wide"), 4, 9),
            new Post("read", 4, 6),
            new Post(Board.table("mirror"), 4, 6),
            new Post("mysql", 4, 99),
            new Post("mysql", 5, 100),
            new Post("mysql", 6, 200),
            new Post(Board.table("mirror"), 5, 7),
            new Post(Board.table("mirror"), 6, 8),
            new Post(Board.table("wide"), 6, 9),
            new Post("read", 7, 7),
            new Post("read", 8, 8));
    for (Post post : notEnough) {
      board.post(post.id, new Note(post.checkpoint, post.position, Map.of()));
      assertThat(wait.poll()).as("after %s", post).isFalse();
    }

    // The checkpoint is finished, though it had nothing to commit.
    board.post(Board.table("wide"), new Note(7, 9, Map.of()));
    assertThat(wait.poll()).isTrue();
  }
}
