package io.hudijoin.description;

import java.io.Serializable;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A secret within a Flink job. Flink can write a job to disk, so the secret stays behind in this
 * process unless the job runs in others.
 */
public final class Secret implements Serializable {
  private static final Map<String, String> KEPT = new ConcurrentHashMap<>();

  private final String id;
  private final String carried;

  /** {@code id} tells it from the other secrets of this process. */
  public Secret(String id, String text, boolean travels) {
    this.id = id;
    carried = travels ? text : null;
    if (!travels) {
      KEPT.put(id, text);
    }
  }

  public String reveal() {
    return carried != null ? carried : KEPT.get(id);
  }
}
