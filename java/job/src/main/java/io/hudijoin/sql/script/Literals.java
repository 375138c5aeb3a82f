package io.hudijoin.sql.script;

import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Durations and time zones, which a script may spell as a Python job does. */
public final class Literals {
  private static final Pattern DURATION = Pattern.compile("(\\d+\\.?\\d*|\\.\\d+)\\s*([A-Za-z]+)");
  private static final Duration LONGEST = Duration.ofDays(36_500);

  /** Flink's own parser of durations knows neither weeks nor fractions. */
  private static final Map<String, Duration> UNITS =
      Map.of(
          "ms|milliseconds?", Duration.ofMillis(1),
          "s|secs?|seconds?", Duration.ofSeconds(1),
          "m|mins?|minutes?", Duration.ofMinutes(1),
          "h|hrs?|hours?", Duration.ofHours(1),
          "d|days?", Duration.ofDays(1),
          "w|weeks?", Duration.ofDays(7));

  private Literals() {}

  /** A bare number is milliseconds, as in Flink. */
  public static long millis(String value, String key, int line) {
    String text = value.strip().matches("\\d+") ? value + "ms" : value;
    Matcher parts = DURATION.matcher(text.strip());
    // A capital M may well mean months.
    String unit = parts.matches() && !parts.group(2).equals("M") ? parts.group(2) : "";
    for (Map.Entry<String, Duration> known : UNITS.entrySet()) {
      if (unit.toLowerCase(Locale.ROOT).matches(known.getKey())) {
        double millis = Double.parseDouble(parts.group(1)) * known.getValue().toMillis();
        if (millis > LONGEST.toMillis()) {
          throw new ScriptError(
              line, "%s='%s' is out of range.".formatted(key, text), "give 0 ms to 100 years.");
        }
        return (long) Math.rint(millis);
      }
    }
    String fix = "give a number and one of the units ms, s, m, h, d and w, as in \"30s\".";
    throw new ScriptError(line, "%s='%s' is not a duration.".formatted(key, text), fix);
  }

  /** False for null. */
  public static boolean isUtc(String zone) {
    return zone != null
        && zone.strip().matches("(?i)(ETC/)?(Z|UNIVERSAL|\\+00:00|(UTC|GMT)(\\+0|\\+00:00)?)");
  }
}
