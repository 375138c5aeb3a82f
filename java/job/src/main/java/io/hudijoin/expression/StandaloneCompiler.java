package io.hudijoin.expression;

import io.hudijoin.row.Column;
import java.util.List;

/** Formulas need no task, so this only passes calls on. */
public record StandaloneCompiler(Expression.Compiler compiler)
    implements Expression.Compiler, AutoCloseable {
  @Override
  public Expression compile(String text, List<Column> columns) {
    return compiler.compile(text, columns);
  }

  @Override
  public void close() {}
}
