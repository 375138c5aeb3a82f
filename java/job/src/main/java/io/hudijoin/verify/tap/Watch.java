package io.hudijoin.verify.tap;

import io.hudijoin.Json;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;

/**
 * A folder through which a verifier and the taps of a job talk, whichever processes they are in.
 *
 * <p>Each task of a tap keeps a log of the changes that pass it and of the barriers between them,
 * and after each barrier leaves a {@link Receipt}. The verifier leaves numbered patches: rows, and
 * then the barrier at which they were right.
 */
public record Watch(Path folder) {
  private static final int FORMAT = 1;

  /** After this long without a sign of life the verifier is taken for dead. */
  private static final Duration LEASE = Duration.ofMinutes(5);

  private record Request(int format, String id) {}

  /** A task has logged up to a checkpoint, by which it had taken so many patches. */
  record Receipt(long checkpoint, int patches) {}

  /** Asks every tap to start a log at its next barrier. */
  public static Watch start(Path home) throws IOException {
    String id = UUID.randomUUID().toString();
    Watch watch = new Watch(Files.createDirectories(home.resolve(id)));
    Json.write(request(home), new Request(FORMAT, id));
    return watch;
  }

  /** Shows that the verifier is alive. */
  public static void renew(Path home) {
    request(home).toFile().setLastModified(System.currentTimeMillis());
  }

  public static void end(Path home) throws IOException {
    Files.deleteIfExists(request(home));
  }

  static Optional<Watch> current(Path home) {
    long age = System.currentTimeMillis() - request(home).toFile().lastModified();
    return age > LEASE.toMillis()
        ? Optional.empty()
        : Json.read(request(home), Request.class)
            .filter(request -> request.format == FORMAT)
            .map(request -> new Watch(home.resolve(request.id)));
  }

  Path log(String tap, int task) {
    return file(tap, "log-" + task);
  }

  Path receipt(String tap, int task) {
    return file(tap, "receipt-" + task);
  }

  Path patch(String tap, int number) {
    return file(tap, "patch-" + number);
  }

  /** A tap's id holds a table's name, which may be too long for a file's. */
  private Path file(String tap, String role) {
    return folder.resolve(
        UUID.nameUUIDFromBytes(tap.getBytes(StandardCharsets.UTF_8)) + "." + role);
  }

  private static Path request(Path home) {
    return home.resolve("watch.json");
  }
}
