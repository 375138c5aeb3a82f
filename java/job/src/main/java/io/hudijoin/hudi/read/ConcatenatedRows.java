package io.hudijoin.hudi.read;

import java.util.Iterator;
import org.apache.commons.io.function.IOFunction;
import org.apache.commons.io.function.Uncheck;
import org.apache.flink.shaded.guava31.com.google.common.collect.AbstractIterator;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.IOUtils;

/**
 * The rows of several parts in turn. A part is opened when it is reached, and closed at its end.
 */
final class ConcatenatedRows<P, T> extends AbstractIterator<T> implements CloseableIterator<T> {
  private final Iterator<P> parts;
  private final IOFunction<P, CloseableIterator<T>> opener;
  private CloseableIterator<T> rows = CloseableIterator.empty();

  ConcatenatedRows(Iterable<P> parts, IOFunction<P, CloseableIterator<T>> opener) {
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
      rows = Uncheck.apply(opener, parts.next());
    }
    return rows.next();
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(rows);
    rows = CloseableIterator.empty();
  }
}
