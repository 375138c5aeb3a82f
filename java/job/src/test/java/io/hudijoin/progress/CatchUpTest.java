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
    ProgressStore store = new ProgressStore(folder.toString());
    CatchUp wait =
        new CatchUp(
            store,
            List.of(
                new CatchUp.Stage("mirror", List.of("mysql"), List.of(), List.of("read")),
                new CatchUp.Stage("wide", List.of("read"), List.of(), List.of())),
            Map.of("mysql", 100L),
            Map.of());
    record Post(String id, long checkpoint, long position) {}
    List<Post> notEnough =
        List.of(
            new Post(ProgressStore.table("wide"), 4, 9),
            new Post("read", 4, 6),
            new Post(ProgressStore.table("mirror"), 4, 6),
            new Post("mysql", 4, 99),
            new Post("mysql", 5, 100),
            new Post("mysql", 6, 200),
            new Post(ProgressStore.table("mirror"), 5, 7),
            new Post(ProgressStore.table("mirror"), 6, 8),
            new Post(ProgressStore.table("wide"), 6, 9),
            new Post("read", 7, 7),
            new Post("read", 8, 8));
    for (Post post : notEnough) {
      store.post(post.id, new ProgressEntry(post.checkpoint, post.position, Map.of()));
      assertThat(wait.poll()).as("after %s", post).isFalse();
    }

    // The checkpoint is finished, though it had nothing to commit.
    store.post(ProgressStore.table("wide"), new ProgressEntry(7, 9, Map.of()));
    assertThat(wait.poll()).isTrue();
  }

  @Test
  void waitsForWorkThatAJoinHasLeftAndForTheCommitAfterIt() {
    ProgressStore store = new ProgressStore(folder.toString());
    CatchUp wait = throughAJoin(store);
    store.post("join", new ProgressEntry(6, 4, Map.of("rewriting", 1L)));
    store.post(ProgressStore.table("wide"), new ProgressEntry(6, 1, Map.of()));
    assertThat(wait.poll()).isFalse();

    store.post("join", new ProgressEntry(7, Long.MAX_VALUE, Map.of()));
    assertThat(wait.poll()).isFalse();
    store.post(ProgressStore.table("wide"), new ProgressEntry(7, 2, Map.of()));
    assertThat(wait.poll()).isTrue();
  }

  @Test
  void endsThoughLaterWritesKeepAJoinBusy() {
    ProgressStore store = new ProgressStore(folder.toString());
    CatchUp wait = throughAJoin(store);
    long checkpoint = 5;
    while (!wait.poll() && ++checkpoint < 20) {
      store.post("join", new ProgressEntry(checkpoint, checkpoint - 1, Map.of("queued", 1L)));
      store.post(ProgressStore.table("wide"), new ProgressEntry(checkpoint, checkpoint, Map.of()));
    }
    assertThat(checkpoint).isEqualTo(10);
  }

  private static CatchUp throughAJoin(ProgressStore store) {
    store.post("mysql", new ProgressEntry(5, 100, Map.of()));
    return new CatchUp(
        store,
        List.of(new CatchUp.Stage("wide", List.of("mysql"), List.of("join"), List.of())),
        Map.of("mysql", 100L),
        Map.of());
  }
}
