package io.hudijoin.source.mysql.statement;

import org.apache.commons.lang3.StringUtils;

/** A statement in the binlog, and the session that ran it. */
public record Statement(String text, Tokens tokens, String database, Session session) {
  private static final int SHOWN_CHARACTERS = 300;

  public Statement(String text, String database, Session session) {
    this(text, Tokens.of(text, session.sqlMode()), database, session);
  }

  /** A cursor of its own. */
  @Override
  public Tokens tokens() {
    return tokens.rest();
  }

  /** For a message. */
  public String shown() {
    return StringUtils.abbreviate(
        text.strip().replaceAll("[\\s\\p{Cntrl}]+", " "), SHOWN_CHARACTERS);
  }
}
