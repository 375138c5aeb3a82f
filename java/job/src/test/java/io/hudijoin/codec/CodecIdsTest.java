package io.hudijoin.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.join.foreignkey.LookupEntry;
import io.hudijoin.sink.hudi.Committable;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.junit.jupiter.api.Test;

class CodecIdsTest {
  private static final ClassLoader LOADER = Codec.class.getClassLoader();
  private static final CodecSerializer<LookupEntry> ENTRIES =
      new CodecSerializer<>(LookupEntry.Format.class);

  @Test
  void everyCodecHasOneId() throws Exception {
    Path root = Path.of(Codec.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    List<Object> codecs = new ArrayList<>();
    try (Stream<Path> files = Files.walk(root.resolve("io/hudijoin"))) {
      for (Path file : files.filter(each -> each.toString().endsWith(".class")).toList()) {
        String name = root.relativize(file).toString().replace(".class", "").replace('/', '.');
        Class<?> type = Class.forName(name, false, LOADER);
        if (Codec.class.isAssignableFrom(type) && !Modifier.isAbstract(type.getModifiers())) {
          codecs.add(name);
        }
      }
    }
    assertThat(codecs).containsExactlyInAnyOrderElementsOf(CodecIds.CLASSES.values());
  }

  @Test
  void aCodecKnowsTheClassOfItsValues() throws IOException {
    assertThat(valuesOf("join.lookup-entry")).isEqualTo(LookupEntry.class);
    assertThat(valuesOf("sink.committable")).isEqualTo(Committable.class);
    assertThat(valuesOf("kafka.stamp")).isEqualTo(byte[].class);
  }

  @Test
  void aCheckpointHoldsTheIdAndNoClassName() throws IOException {
    DataOutputSerializer out = new DataOutputSerializer(64);
    ENTRIES.snapshotConfiguration().writeSnapshot(out);
    assertThat(new DataInputDeserializer(out.getCopyOfBuffer()).readUTF())
        .isEqualTo("join.lookup-entry");
    assertThat(stored(2, "join.lookup-entry").restoreSerializer()).isEqualTo(ENTRIES);
  }

  @Test
  void stateOfFormat1OpensWithTheRenamedCodecAndNoOther() throws IOException {
    TypeSerializerSnapshot<LookupEntry> now = ENTRIES.snapshotConfiguration();
    assertThat(
            now.resolveSchemaCompatibility(stored(1, "io.hudijoin.join.Target$Format"))
                .isCompatibleAsIs())
        .isTrue();
    assertThat(
            now.resolveSchemaCompatibility(stored(1, "io.hudijoin.join.Route$Format"))
                .isIncompatible())
        .isTrue();
  }

  @Test
  void everyNameOfFormat1HasACodec() throws IOException {
    Properties names = new Properties();
    try (InputStream in = CodecIds.class.getResourceAsStream("format-1.properties")) {
      names.load(in);
    }
    assertThat(names).hasSize(25);
    assertThat(CodecIds.CLASSES.keySet()).containsAll(names.values());
  }

  @Test
  void anUnknownIdIsOfALaterFormat() {
    assertThatThrownBy(() -> stored(2, "window.pane"))
        .isInstanceOfSatisfying(
            Refusal.class, refusal -> assertThat(refusal.cause()).isEqualTo(Cause.LATER_FORMAT));
  }

  private static Class<?> valuesOf(String id) throws IOException {
    return new CodecType<>(CodecIds.codec(id)).getTypeClass();
  }

  private static TypeSerializerSnapshot<LookupEntry> stored(int version, String name)
      throws IOException {
    DataOutputSerializer out = new DataOutputSerializer(64);
    out.writeUTF(name);
    out.writeInt(1);
    TypeSerializerSnapshot<LookupEntry> snapshot = new CodecSerializer.Snapshot<>();
    snapshot.readSnapshot(version, new DataInputDeserializer(out.getCopyOfBuffer()), LOADER);
    return snapshot;
  }
}
