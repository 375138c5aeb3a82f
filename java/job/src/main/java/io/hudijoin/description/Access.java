package io.hudijoin.description;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import java.io.Serializable;
import java.util.List;

/**
 * How a server is read.
 *
 * @param tls disabled, required, verify_ca or verify_identity
 * @param authorities the certificates to trust, in PEM, or null for the system's
 * @param caseless whether the server reads the names of tables without regard to case
 */
@JsonIgnoreProperties("acceptsCascades")
public record Access(String tls, String authorities, boolean caseless, Cascades spared) {
  /** A job record of format 1 spares none. */
  public Access {
    spared = spared == null ? Cascades.NONE : spared;
  }

  /**
   * The actions of foreign keys that the job need not carry out.
   *
   * @param logged all, since the server logs the rows that they change
   * @param keys those of the keys with these names
   * @param tables all that reach these tables, which are qualified by their databases
   */
  public record Cascades(boolean logged, List<String> keys, List<String> tables)
      implements Serializable {
    public static final Cascades NONE = new Cascades(false, List.of(), List.of());
  }
}
