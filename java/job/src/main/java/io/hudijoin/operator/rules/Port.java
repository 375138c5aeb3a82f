package io.hudijoin.operator.rules;

import io.hudijoin.codec.Codec;

/** An output of an operator. */
public record Port<T>(String name, Class<? extends Codec<T>> format) {}
