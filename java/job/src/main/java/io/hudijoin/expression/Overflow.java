package io.hudijoin.expression;

/** A value that its type cannot hold. */
final class Overflow extends ArithmeticException {
  Overflow(String message) {
    super(message);
  }
}
