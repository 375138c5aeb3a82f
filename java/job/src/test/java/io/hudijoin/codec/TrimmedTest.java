package io.hudijoin.codec;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Random;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.junit.jupiter.api.Test;

class TrimmedTest {
  @Test
  void anyBytesComeBack() throws IOException {
    Random random = new Random(14);
    for (int run = 0; run < 5_000; run++) {
      byte[] row = run == 0 ? null : new byte[random.nextInt(70)];
      int zeros = random.nextInt(11);
      for (int i = 0; row != null && i < row.length; i++) {
        row[i] = random.nextInt(10) < zeros ? 0 : (byte) random.nextInt();
      }
      DataInputDeserializer in = new DataInputDeserializer(trimmed(row));
      assertThat(Trimmed.read(in)).isEqualTo(row);
      assertThat(in.available()).isZero();
    }
  }

  @Test
  void aWordKeepsTheBytesUpToItsLastThatIsNotZero() throws IOException {
    byte[] row = new byte[24];
    row[1] = 7;
    row[16] = 9;
    assertThat(trimmed(row)).containsExactly(25, 5, 0x02, 0x01, 0, 7, 9);
  }

  private static byte[] trimmed(byte[] row) throws IOException {
    DataOutputSerializer out = new DataOutputSerializer(16);
    Trimmed.write(row, out);
    return out.getCopyOfBuffer();
  }
}
