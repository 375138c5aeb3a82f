package io.hudijoin.row;

import java.io.Serializable;

/**
 * What a column of text or bytes holds, where MySQL does not compare it as text or bytes. It is
 * stored with each table, so that a join of mirrors knows it too.
 *
 * @param size the bytes of a BIT, or the scale of a DECIMAL. Columns that agree in their content
 *     spell each number alike
 */
public record Content(Type type, int size) implements Serializable {
  /** MySQL's names. */
  public enum Type {
    BIT,
    DECIMAL,
    JSON
  }
}
