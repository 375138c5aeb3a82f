package io.hudijoin.sql.script;

import io.hudijoin.error.Refusal;
import org.apache.calcite.sql.SqlNode;

/** A fault at a line of a script. */
public final class ScriptError extends RuntimeException {
  private final int line;
  private final String fix;

  public ScriptError(int line, String found, String fix) {
    super(found);
    this.line = line;
    this.fix = fix;
  }

  public ScriptError(SqlNode at, String found, String fix) {
    this(Nodes.line(at), found, fix);
  }

  /** Runs a check that knows nothing of scripts, and gives its refusal a line. */
  public static void at(int line, Runnable check) {
    try {
      check.run();
    } catch (Refusal refusal) {
      throw new ScriptError(line, refusal.found(), refusal.fix());
    }
  }

  /** Makes it the script's last check, so that a fault which an earlier one finds comes first. */
  public void addTo(Script script) {
    script.check(line, "refuse", getMessage(), fix);
  }
}
