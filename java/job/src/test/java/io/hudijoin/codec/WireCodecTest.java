package io.hudijoin.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.hudijoin.join.FanOuts;
import io.hudijoin.join.foreignkey.LookupEntry;
import io.hudijoin.join.foreignkey.Route;
import io.hudijoin.join.symmetric.Member;
import io.hudijoin.join.ttl.Age;
import io.hudijoin.operator.rules.Key;
import io.hudijoin.sink.hudi.Partitioner;
import io.hudijoin.source.mysql.Captured;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class WireCodecTest {
  private static final Key A = new Key(new byte[] {0x0a});

  /** The bytes are those that format 1 wrote. */
  static Stream<Arguments> stored() {
    return Stream.of(
        arguments(new CountCodec(), 300L, "ac02"),
        arguments(new Key.Format(), A, "020a"),
        arguments(new Partitioner.Format(), "d=\u00e9", "05643dc3a9"),
        arguments(new FanOuts.Due.Format(), new FanOuts.Due(A, 1, null), "020a0100"),
        arguments(new Member.Format(), new Member(null, true), "0001"),
        arguments(new Member.Format(), new Member(new byte[0], false), "0100"),
        arguments(
            new Route.Format(),
            new Route(new Key[] {null, A}, new long[] {0, 128}, new Age(5, 6)),
            "0200020a020080010506"));
  }

  @ParameterizedTest
  @MethodSource("stored")
  <T> void storedValuesKeepTheirBytes(Codec<T> codec, T value, String hex) throws IOException {
    assertThat(written(codec, value)).isEqualTo(hex);
    assertThat(read(codec, hex)).usingRecursiveComparison().isEqualTo(value);
  }

  @Test
  void aListIsItsLengthAndItsElementsAndAnEnumItsOrdinal() throws IOException {
    Codec<LookupEntry> codec = new LookupEntry.Format();
    String twoHolders = "02" + "020a0207" + "020b00" + "02" + "03" + "0405";
    LookupEntry entry = read(codec, twoHolders);
    assertThat(List.of(entry.holders().size(), entry.retired(), entry.age()))
        .containsExactly(2, 3L, new Age(4, 5));
    assertThat(written(codec, entry)).isEqualTo(twoHolders);
  }

  @Test
  void negativeNumbersSurvive() throws IOException {
    Codec<Captured> codec = new Captured.Format();
    Captured change = new Captured(-1, null, Long.MIN_VALUE, null, true);
    assertThat(read(codec, written(codec, change))).isEqualTo(change);
  }

  private static <T> String written(Codec<T> codec, T value) throws IOException {
    DataOutputSerializer out = new DataOutputSerializer(16);
    codec.write(value, out);
    return HexFormat.of().formatHex(out.getCopyOfBuffer());
  }

  private static <T> T read(Codec<T> codec, String hex) throws IOException {
    DataInputDeserializer in = new DataInputDeserializer(HexFormat.of().parseHex(hex));
    T value = codec.read(in);
    assertThat(in.available()).isZero();
    return value;
  }
}
