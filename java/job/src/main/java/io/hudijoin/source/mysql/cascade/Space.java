package io.hudijoin.source.mysql.cascade;

import java.util.Iterator;

/** A map in saved state. */
public interface Space {
  /** Null if there is none. */
  byte[] get(byte[] key);

  /** A null value removes the key. */
  void put(byte[] key, byte[] value);

  /** For a space that is no longer written. */
  Iterator<byte[]> keys();

  void clear();
}
