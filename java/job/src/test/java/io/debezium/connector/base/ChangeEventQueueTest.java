package io.debezium.connector.base;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.debezium.pipeline.DataChangeEvent;
import io.hudijoin.source.mysql.Captured;
import io.hudijoin.source.mysql.RowBatch;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** With a poll interval of a day, only a signal can end a wait in time. */
@Timeout(60)
class ChangeEventQueueTest {
  private final ChangeEventQueue<Integer> queue =
      new ChangeEventQueue.Builder<Integer>()
          .pollInterval(Duration.ofDays(1))
          .maxBatchSize(10)
          .maxQueueSize(25)
          .build();

  @Test
  void fullBatchesComeAtOnceAndInOrder() throws Exception {
    List<Integer> sent = IntStream.range(0, 10_000).boxed().toList();
    FutureTask<Void> producer =
        new FutureTask<>(
            () -> {
              for (Integer event : sent) {
                queue.enqueue(event);
              }
              return null;
            });
    new Thread(producer).start();

    List<Integer> taken = new ArrayList<>();
    while (taken.size() < sent.size()) {
      List<Integer> batch = queue.poll();
      assertThat(batch.size()).isIn(0, 10);
      taken.addAll(batch);
    }
    producer.get();
    assertThat(taken).isEqualTo(sent);
    assertThat(queue.poll()).isEmpty();
  }

  @Test
  void aLargeRowFillsABatchByItself() throws Exception {
    ChangeEventQueue<DataChangeEvent> rows =
        new ChangeEventQueue.Builder<DataChangeEvent>()
            .pollInterval(Duration.ofDays(1))
            .maxBatchSize(10)
            .maxQueueSize(25)
            .build();
    RowBatch large = new RowBatch(Map.of());
    large.add(new Captured(0, new byte[20_000]));
    rows.enqueue(new DataChangeEvent(large));
    rows.enqueue(new DataChangeEvent(large));
    assertThat(rows.poll()).hasSize(1);
    assertThat(rows.poll()).hasSize(1);
  }

  @Test
  void aFailureEndsTheWaitForMore() throws Exception {
    RuntimeException failure = new IllegalStateException();
    queue.enqueue(1);
    new Thread(() -> queue.producerException(failure)).start();
    assertThatThrownBy(queue::poll).isSameAs(failure);
  }
}
