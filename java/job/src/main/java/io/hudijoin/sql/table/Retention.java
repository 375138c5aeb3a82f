package io.hudijoin.sql.table;

import io.hudijoin.sql.script.Options;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * How much history a Hudi table's options ask for. It keeps the most that any of them asks.
 *
 * @param hours for which replaced files stay
 * @param options Hudi options that keep more than that
 */
record Retention(long hours, Map<String, String> options) {
  /** With its unit in Flink's option, and the count that Flink takes without one. */
  private record Policy(String name, String unit, long byDefault) {}

  private static final List<Policy> POLICIES =
      List.of(
          new Policy("KEEP_LATEST_COMMITS", "commits", 30),
          new Policy("KEEP_LATEST_FILE_VERSIONS", "file_versions", 5),
          new Policy("KEEP_LATEST_BY_HOURS", "hours", 24));

  static Retention of(Options options) {
    List<String> policies = POLICIES.stream().map(Policy::name).toList();
    List<String> chosen =
        Stream.of("clean.policy", "hoodie.clean.policy", "hoodie.cleaner.policy")
            .filter(key -> options.text(key) != null)
            .map(key -> options.choice(policies, "", key))
            .toList();
    long hours = 1;
    Map<String, String> more = new LinkedHashMap<>();
    for (Policy policy : POLICIES) {
      String inHudi = policy.unit.replace("_", "") + ".retained";
      String inFlink = "clean.retain_" + policy.unit;
      Long count =
          Stream.of(inFlink, "hoodie.clean." + inHudi, "hoodie.cleaner." + inHudi)
              .map(options::number)
              .filter(Objects::nonNull)
              .max(Long::compare)
              .orElse(chosen.contains(policy.name()) ? policy.byDefault : null);
      if (count != null && policy.unit.equals("hours")) {
        hours = count;
      } else if (count != null) {
        more.put("hoodie.clean." + inHudi, count.toString());
      }
    }
    for (String key : List.of("clean.async.enabled", "hoodie.clean.automatic")) {
      if (!options.flag(key, true)) {
        more.put("hoodie.clean.automatic", "false");
      }
    }
    return new Retention(hours, more);
  }
}
