package io.hudijoin.source.hudi;

import io.hudijoin.codec.Json;
import io.hudijoin.error.Refusal;
import java.nio.charset.StandardCharsets;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** The stored form of a read position. */
record AsJson<T>(Class<T> type) implements SimpleVersionedSerializer<T> {
  @Override
  public int getVersion() {
    return 1;
  }

  @Override
  public byte[] serialize(T value) {
    return Json.print(value).getBytes(StandardCharsets.UTF_8);
  }

  @Override
  public T deserialize(int version, byte[] bytes) {
    if (version != getVersion()) {
      throw new Refusal(
          "A read position has version " + version + ", which a newer hudijoin wrote.",
          "upgrade hudijoin.");
    }
    return Json.parse(new String(bytes, StandardCharsets.UTF_8), type);
  }
}
