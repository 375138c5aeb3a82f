package io.hudijoin.codec;

/** A number that is not negative. */
public final class CountCodec extends WireCodec<Long> {}
