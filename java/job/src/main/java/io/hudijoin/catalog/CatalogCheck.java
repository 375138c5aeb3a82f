package io.hudijoin.catalog;

import io.hudijoin.description.JobDescription.Write;
import io.hudijoin.error.Findings;
import io.hudijoin.error.Refusal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Finds what would keep tables out of their catalogs. It changes nothing. */
public final class CatalogCheck {
  private CatalogCheck() {}

  /** All are warnings, since the job runs in spite of them. */
  public static void warn(List<Write> writes, Findings findings) {
    Map<List<?>, Write> owners = new HashMap<>();
    try (Registrar registrar = new Registrar()) {
      for (Write write : writes.stream().filter(it -> it.catalog() != null).toList()) {
        Listing listing = new Listing(write);
        for (String name : listing.views(write.copyOnWrite()).keySet()) {
          Write other =
              owners.putIfAbsent(List.of(listing.address(), listing.database(), name), write);
          if (other != null) {
            findings.warn(
                "Tables %s and %s would both be %s.%s in %s."
                    .formatted(
                        other.name(), write.name(), listing.database(), name, listing.address()),
                "rename one of them.");
            continue;
          }
          try {
            registrar
                .find(listing, name)
                .filter(found -> !found.isAt(listing.location()))
                .map(listing::taken)
                .ifPresent(taken -> findings.warn(taken.found(), taken.fix()));
          } catch (Refusal unanswered) {
            findings.warn(unanswered.found(), unanswered.fix());
          }
        }
      }
    }
  }
}
