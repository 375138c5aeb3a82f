package io.hudijoin.description;

import io.hudijoin.codec.Json;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Finding;
import java.util.Map;

/**
 * The secrets that travel beside a job, and are never stored.
 *
 * @param secrets by id, each MySQL login's password and each topic's client properties in JSON
 * @param withheld why each other id has none, such as an environment variable that is not set
 */
public record Credentials(Map<String, String> secrets, Map<String, Finding> withheld) {
  public static Credentials parse(String json) {
    return Json.parse(json, Credentials.class);
  }

  /** Refuses an id whose secret is withheld. */
  public String require(String id) {
    Finding why = withheld.get(id);
    if (why != null) {
      throw Cause.ACCESS_DENIED.refusal(why.found(), why.fix());
    }
    return secrets.get(id);
  }

  @Override
  public String toString() {
    return "Credentials" + secrets.keySet();
  }
}
