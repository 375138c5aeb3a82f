package io.hudijoin.hudi.read;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import org.apache.flink.shaded.guava31.com.google.common.collect.AbstractIterator;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.IOUtils;

/**
 * The rows of several parts in turn. A part is opened when it is reached, and closed at its end.
 */
final class ConcatenatedRows<P, T> extends AbstractIterator<T> implements CloseableIterator<T> {
  /** Opens one part. */
  interface Opener<P, T> {
    CloseableIterator<T> open(P part) throws IOException;
  }

  private final Iterator<P> parts;
  private final Opener<P, T> opener;
  private CloseableIterator<T> rows = CloseableIterator.empty();

  ConcatenatedRows(Iterable<P> parts, Opener<P, T> opener) {
    this.parts = parts.iterator();
    this.opener = opener;
  }

  @Override
  protected T computeNext() {
    while (!rows.hasNext()) {
      close();
      if (!parts.hasNext()) {
        return endOfData();
      }
      try {
        rows = opener.open(parts.next());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return rows.next();
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(rows);
    rows = CloseableIterator.empty();
  }
}
