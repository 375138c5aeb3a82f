package io.hudijoin.progress;

import io.hudijoin.error.Refusal;

/** A row whose last change could not be decoded, computed or written. Its key is as it is shown. */
public record HeldRow(String key, String cause, String fix) {
  public static HeldRow of(String key, Refusal why) {
    return new HeldRow(key, why.found(), why.fix());
  }
}
