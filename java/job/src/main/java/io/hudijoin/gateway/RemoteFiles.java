package io.hudijoin.gateway;

import io.hudijoin.codec.Json;
import io.hudijoin.deployment.JobRecord;
import io.hudijoin.storage.Location;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.function.Function;

/** Small files on HDFS or S3. Python calls the public methods. */
public final class RemoteFiles {
  /** Null if there is no such file. */
  public String read(String file) {
    return at(file, Location::read)
        .map(text -> new String(text, StandardCharsets.UTF_8))
        .orElse(null);
  }

  /** A JSON list. */
  public String names(String folder) {
    return Json.print(at(folder, Location::names));
  }

  public void write(String file, String text) {
    at(
        file,
        location -> {
          location.write(text.getBytes(StandardCharsets.UTF_8), false);
          return null;
        });
  }

  /** Returns whether it was there. */
  public boolean delete(String file) {
    return at(
        file,
        location -> {
          boolean there = location.exists();
          if (there) {
            location.delete();
          }
          return there;
        });
  }

  private static <T> T at(String path, Function<Location, T> call) {
    try {
      return call.apply(new Location(path));
    } catch (UncheckedIOException e) {
      throw JobRecord.unusable(e);
    }
  }
}
