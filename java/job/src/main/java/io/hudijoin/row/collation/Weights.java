package io.hudijoin.row.collation;

/**
 * How a collation weighs characters. In those that we match, MySQL weighs each character without
 * regard to its neighbours, so two texts are equal just when their weights, end to end, are.
 */
interface Weights {
  /** Empty for a character that is ignored, and null for one whose weight we cannot know. */
  byte[] of(int codePoint);
}
