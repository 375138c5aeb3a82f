package io.hudijoin.verify.tap;

import io.hudijoin.codec.Json;
import io.hudijoin.storage.Location;
import java.nio.charset.StandardCharsets;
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
public record Watch(Location folder) {
  private static final int FORMAT = 1;

  /** After this long without a sign of life the verifier is taken for dead. */
  private static final Duration LEASE = Duration.ofMinutes(5);

  private record Request(int format, String id) {}

  /** A task has logged up to a checkpoint, by which it had taken so many patches. */
  record Receipt(long checkpoint, int patches) {}

  /** The folder of a job's record in which its taps look for a watch. */
  public static Location home(Location state) {
    return state.resolve("verify").resolve("work");
  }

  /** Asks every tap to start a log at its next barrier. */
  public static Watch start(Location home) {
    String id = UUID.randomUUID().toString();
    renew(home);
    Json.write(request(home), new Request(FORMAT, id));
    return new Watch(home.resolve(id));
  }

  /** Shows that the verifier is alive. */
  public static void renew(Location home) {
    Json.write(sign(home), System.currentTimeMillis());
  }

  public static void end(Location home) {
    request(home).delete();
  }

  /**
   * One task's look for a watch. It reads no clock but its own, since the verifier's may differ.
   */
  static final class Lookout {
    private Long sign;
    private long changedAt;

    Optional<Watch> current(Location home, long nanos) {
      return Json.read(request(home), Request.class)
          .filter(request -> request.format == FORMAT && isAlive(home, nanos))
          .map(request -> new Watch(home.resolve(request.id)));
    }

    private boolean isAlive(Location home, long nanos) {
      Long now = Json.read(sign(home), Long.class).orElse(0L);
      if (!now.equals(sign)) {
        sign = now;
        changedAt = nanos;
      }
      return nanos - changedAt <= LEASE.toNanos();
    }
  }

  /** Outside the folder, which the verifier clears while it is alive. */
  private static Location sign(Location home) {
    return home.parent().resolve("alive.json");
  }

  Location log(String tap, int task) {
    return file(tap, "log-" + task);
  }

  Location receipt(String tap, int task) {
    return file(tap, "receipt-" + task);
  }

  Location patch(String tap, int number) {
    return file(tap, "patch-" + number);
  }

  /** A tap's id holds a table's name, which may be too long for a file's. */
  private Location file(String tap, String role) {
    return folder.resolve(
        UUID.nameUUIDFromBytes(tap.getBytes(StandardCharsets.UTF_8)) + "." + role);
  }

  private static Location request(Location home) {
    return home.resolve("watch.json");
  }
}
