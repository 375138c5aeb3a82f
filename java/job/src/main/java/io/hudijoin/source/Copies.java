package io.hudijoin.source;

import io.hudijoin.plan.Node.Scan;

/** Where verify keeps the rows of each scan, which {@link SourceHandle#scan} fills. */
public interface Copies {
  /** A map on disk. Closing it frees its files. */
  interface Space extends AutoCloseable {
    byte[] get(byte[] key);

    void put(byte[] key, byte[] value);

    void remove(byte[] key);

    long size();

    @Override
    void close();
  }

  /** Tells the user what is read next. */
  void begin(String step);

  /** Takes a packed upsert or delete. */
  void apply(Scan scan, byte[] change);

  /**
   * Says that a scan's source no longer holds all that the job has read from it.
   *
   * @param compares whether the copy could be completed from a mirror all the same
   * @param remark for the user, about each table that is made from the scan
   */
  void limit(Scan scan, boolean compares, String remark);

  Space space();
}
