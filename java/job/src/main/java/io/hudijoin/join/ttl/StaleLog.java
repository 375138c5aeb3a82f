package io.hudijoin.join.ttl;

import io.hudijoin.codec.Codec;
import io.hudijoin.codec.WireCodec;
import io.hudijoin.error.Refusal;
import io.hudijoin.operator.rules.Count;
import io.hudijoin.operator.rules.Host;
import io.hudijoin.operator.rules.Key;
import io.hudijoin.operator.rules.Rules;
import io.hudijoin.storage.Draft;
import io.hudijoin.storage.Location;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.commons.io.function.Uncheck;

/**
 * The folder in which a star's look-up sides leave stale keys for its {@link Repairer}, since a
 * Flink job has no edge that leads back. Each task makes at most one file an epoch, whole before
 * the barrier passes. Its name starts with that epoch, so names sort by age.
 */
public record StaleLog(Location folder) implements Serializable {
  private static final int FORMAT = 1;
  private static final String NAME = "%019d-%d-%d";
  private static final int END = -1;
  private static final Codec<Entry> ENTRIES = new Format();

  /** What must be read back. Stored by position. */
  public enum Need {
    /** The retired driving rows that refer to the key. */
    DEPENDANTS,
    /** The looked-up row that has the key. */
    PARTNER
  }

  /** {@code rows} is what the entry added to the count of stale rows. */
  public record Entry(Need need, int slot, Key target, long rows) {}

  /** The stored form. */
  public static final class Format extends WireCodec<Entry> {}

  static long epoch(String name) {
    return Long.parseLong(name.substring(0, name.indexOf('-')));
  }

  /** Oldest first. */
  List<String> names() {
    return folder.names().stream().filter(name -> name.matches("\\d+-\\d+-\\d+")).sorted().toList();
  }

  void read(String name, Consumer<Entry> to) {
    Location file = folder.resolve(name);
    try (DataInputStream in = new DataInputStream(new BufferedInputStream(file.open()))) {
      if (in.readByte() != FORMAT) {
        throw Refusal.laterFormat(file.path());
      }
      for (in.mark(1); in.readByte() != END; in.mark(1)) {
        in.reset();
        to.accept(ENTRIES.read(in));
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read " + file, e);
    }
  }

  void deleteIf(Predicate<String> test) {
    names().stream().filter(test).forEach(name -> folder.resolve(name).delete());
  }

  /** The files of one task. */
  public final class Writer implements Rules {
    private final Host host;
    private final int slot;
    private Draft file;

    public Writer(Host host, int slot) {
      this.host = host;
      this.slot = slot;
    }

    public void add(Entry entry) {
      try {
        if (file == null) {
          String name = String.format(Locale.ROOT, NAME, host.epoch(), slot, host.task());
          file = folder.resolve(name).draft(true);

          file.writeByte(FORMAT);
        }
        ENTRIES.write(entry, file);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public void barrier(long checkpoint) {
      if (file != null) {
        Uncheck.accept(file::writeByte, END);
        Uncheck.run(file::publish);
        close();
        host.count(Count.QUEUED, 1);
      }
    }

    @Override
    public void close() {
      if (file != null) {
        Uncheck.run(file::close);
        file = null;
      }
    }
  }
}
