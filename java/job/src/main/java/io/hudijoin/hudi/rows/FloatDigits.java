package io.hudijoin.hudi.rows;

import com.fasterxml.jackson.core.io.NumberOutput;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.hudi.Commit;
import io.hudijoin.hudi.TableCreator;
import io.hudijoin.hudi.TableInfo;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.Timeline;
import io.hudijoin.hudi.read.TableReader;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.flink.shaded.guava31.com.google.common.collect.Iterators;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.IOUtils;

/**
 * How a table's record keys spell a FLOAT or DOUBLE. Java's own digits changed in version 19 for
 * some values, such as 2e23, and a key that is spelt anew is another row.
 */
public enum FloatDigits {
  /** As from Java 19 on, whichever Java runs. */
  SHORTEST,
  /** For a table that has keys in the older digits, which no later Java can give. */
  JAVA_17;

  private static final boolean ON_JAVA_17 = Runtime.version().feature() < 19;

  /** {@code digits} is null for a table that does not say, whose keys are in its writer's own. */
  static String spell(Number value, FloatDigits digits) {
    if (digits != SHORTEST) {
      return value.toString();
    }
    return value instanceof Float single
        ? NumberOutput.toString(single, true)
        : NumberOutput.toString(value.doubleValue(), true);
  }

  /** Why this Java cannot go on with the keys that a table has. */
  public static Optional<String> misfit(String path, TableInfo table) throws IOException {
    return table.schema().hasFloatInKey() && fitting(path, table) == null
        ? Optional.of(unfit(table))
        : Optional.empty();
  }

  /** The table with the digits in which it goes on. */
  public static TableInfo settled(String path, TableInfo table) throws IOException {
    if (!table.schema().hasFloatInKey()) {
      return table;
    }
    FloatDigits digits = TableCreator.isWhole(path) ? fitting(path, table) : SHORTEST;
    if (digits == null) {
      throw refusal(table);
    }
    return table.with(digits);
  }

  /** A cluster's Java need not be the one that submits. */
  public static void requireWritable(TableInfo table) {
    if (table.floatDigits() == JAVA_17 && !ON_JAVA_17) {
      throw refusal(table);
    }
  }

  /**
   * Null if there are none. It reads the keys of a table that does not say, or may say too much.
   */
  private static FloatDigits fitting(String path, TableInfo table) throws IOException {
    FloatDigits stated = table.floatDigits();
    if (stated == SHORTEST || stated == JAVA_17 && ON_JAVA_17) {
      return stated;
    } else if (!TableCreator.isWhole(path)) {
      return SHORTEST;
    }
    TableSpec spec = TableSpec.forReading(path, table);
    // The keys of an open write cannot be read, and a restore may yet commit them.
    boolean inDoubt = (ON_JAVA_17 || stated == JAVA_17) && !new Timeline(spec).pending().isEmpty();
    if (!inDoubt && spellsAll(spec, SHORTEST)) {
      return SHORTEST;
    } else if (ON_JAVA_17 && spellsAll(spec, JAVA_17)) {
      return JAVA_17;
    }
    return inDoubt && ON_JAVA_17 && spellsAll(spec, SHORTEST) ? SHORTEST : null;
  }

  private static boolean spellsAll(TableSpec spec, FloatDigits digits) throws IOException {
    Commit last = new Timeline(spec).last();
    TableReader reader = new TableReader(spec);
    RecordKeys keys = new RecordKeys(spec.info().with(digits));
    for (int bucket = 0; !last.equals(Commit.NONE) && bucket < spec.info().buckets(); bucket++) {
      CloseableIterator<String> stored = reader.recordKeys(bucket, last);
      try {
        if (!Iterators.all(stored, key -> keys.place(keys.deleteOf(key)).recordKey().equals(key))) {
          return false;
        }
      } finally {
        IOUtils.closeQuietly(stored);
      }
    }
    return true;
  }

  private static String unfit(TableInfo table) {
    return "Table %s has a FLOAT or DOUBLE in its key, and was written on ".formatted(table.name())
        + (ON_JAVA_17
            ? "both Java 17 and a later Java, which spell some of its keys differently."
            : "Java 17, which spells some such keys as no later Java does.");
  }

  private static Refusal refusal(TableInfo table) {
    String other = ON_JAVA_17 ? "" : "run the job on Java 17, or ";
    String fix = other + Refusal.refill(List.of(table.name()));
    return table.refusal(Cause.ENVIRONMENT, unfit(table), fix);
  }
}
