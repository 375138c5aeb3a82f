package io.hudijoin.expression;

/** A value that its type cannot hold. */
final class Overflow extends ArithmeticException {
  private static final long serialVersionUID = 1L;

  Overflow(String message) {
    super(message);
  }
}
