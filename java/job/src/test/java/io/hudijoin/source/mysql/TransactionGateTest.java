package io.hudijoin.source.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** When a barrier may follow, by the records of the binlog. */
class TransactionGateTest {
  private final List<Captured> out = new ArrayList<>();
  private long now;
  private final TransactionGate gate = new TransactionGate(() -> now);

  @Test
  void aTransactionIsOpenFromItsFirstRowUntilARecordBeyondIt() {
    gate.resume(out::add);
    gate.accept(heartbeat(100, true));
    assertThat(gate.isInTransaction()).isFalse();

    gate.accept(row(100));
    gate.accept(heartbeat(100, true));
    assertThat(gate.isInTransaction()).isTrue();

    gate.accept(heartbeat(200, false));
    assertThat(gate.isInTransaction()).isFalse();
    assertThat(out).hasSize(4);
  }

  @Test
  void onceItsTurnIsOverTheRowsOfTheNextTransactionWait() {
    gate.resume(out::add);
    gate.accept(row(100));
    gate.accept(row(200));
    assertThat(gate.isInTransaction()).isTrue();

    now += 1_000_000_000;
    gate.accept(row(200));
    List<Captured> rest = List.of(row(300), row(300), heartbeat(400, false), row(400));
    rest.forEach(gate::accept);
    assertThat(gate.isInTransaction()).isFalse();
    assertThat(out).hasSize(4).last().isEqualTo(heartbeat(300, true));
    assertThat(gate.waitingFrom()).contains(Map.of("pos", 300L));

    gate.resume(out::add);
    assertThat(out.subList(4, out.size())).isEqualTo(rest);
    assertThat(gate.isInTransaction()).isTrue();
    assertThat(gate.waitingFrom()).isEmpty();
  }

  @Test
  void noRowWaitsBehindANewLayout() {
    gate.resume(out::add);
    now += 1_000_000_000;
    List<Captured> batch = List.of(row(100), new Captured(Captured.DEFINED, null));
    batch.forEach(gate::accept);

    assertThat(out).endsWith(batch.get(0), batch.get(1));
    assertThat(gate.waitingFrom()).isEmpty();
    assertThat(gate.isInTransaction()).isFalse();
  }

  @Test
  void aMessageBetweenTwoTransactionsOpensNone() {
    gate.resume(out::add);
    gate.accept(new Captured(Captured.FOR_CASCADES, new byte[1], 100, null, false));
    assertThat(gate.isInTransaction()).isFalse();
    assertThat(out).hasSize(1);
  }

  private static Captured row(long position) {
    return new Captured(0, new byte[1], position, Map.of("pos", position), false);
  }

  private static Captured heartbeat(long position, boolean open) {
    return new Captured(0, null, position, open ? Map.of("pos", position) : null, false);
  }
}
