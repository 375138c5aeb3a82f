package io.hudijoin.verify.batch;

import java.util.function.Consumer;

/** The rows of a source table. */
record Scan(Copy source, Heading heading) implements BatchRelation {
  @Override
  public void forEach(Consumer<Object[]> action) {
    Packer packer = heading.packer();
    source.rows().forEach((key, row) -> action.accept(packer.unpack(row)));
  }

  @Override
  public boolean trace(byte[] key, boolean filtered, Query.Blame blame) {
    blame.accept(source, key);
    return true;
  }
}
