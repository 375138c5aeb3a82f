package io.hudijoin.hudi.read;

import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.hudi.HudiOptions;
import io.hudijoin.hudi.Slice;
import io.hudijoin.hudi.TableClient;
import io.hudijoin.hudi.TableSpec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.avro.generic.IndexedRecord;
import org.apache.flink.util.CloseableIterator;
import org.apache.hudi.avro.HoodieAvroReaderContext;
import org.apache.hudi.common.config.TypedProperties;
import org.apache.hudi.common.model.HoodieBaseFile;
import org.apache.hudi.common.model.HoodieLogFile;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.log.HoodieLogFileReader;
import org.apache.hudi.common.table.log.block.HoodieDataBlock;
import org.apache.hudi.common.table.log.block.HoodieDeleteBlock;
import org.apache.hudi.common.table.log.block.HoodieLogBlock;
import org.apache.hudi.common.table.read.BufferedRecord;
import org.apache.hudi.common.table.read.HoodieFileGroupReader;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.common.util.collection.ClosableIterator;
import org.apache.hudi.common.util.collection.CloseableMappingIterator;
import org.apache.hudi.storage.StoragePathInfo;

/**
 * Has Hudi merge the files of a slice, as the table's own settings say. Not thread-safe.
 *
 * @param schema with Hudi's own columns
 * @param gone the refusal for a file, by its name, that is not there
 */
public record SliceReader(
    TableClient connection, HoodieSchema schema, Function<String, Refusal> gone) {
  /** Its rows as of a requested time. */
  public <T> CloseableIterator<T> rows(Slice slice, String asOf, Function<IndexedRecord, T> convert)
      throws IOException {
    HoodieFileGroupReader<IndexedRecord> reader = open(slice, asOf);
    return checked(reader, reader.getClosableIterator(), convert);
  }

  /** The upserts and deletes in its log files. */
  <T> CloseableIterator<T> logged(
      Slice slice, String asOf, Function<BufferedRecord<IndexedRecord>, T> convert)
      throws IOException {
    HoodieFileGroupReader<IndexedRecord> reader = open(slice, asOf);
    return checked(reader, reader.getLogRecordsOnly(), convert);
  }

  /** The changes in one of our own log files, which has no key twice. A delete's row is null. */
  void forEachLogged(String log, BiConsumer<String, IndexedRecord> out) throws IOException {
    HoodieLogFile file = new HoodieLogFile(find(log));
    int bufferBytes = connection.config().getMaxDFSStreamBufferSize();
    try (HoodieLogFileReader blocks =
        new HoodieLogFileReader(connection.meta().getStorage(), file, schema, bufferBytes)) {
      while (blocks.hasNext()) {
        HoodieLogBlock block = blocks.next();
        if (block instanceof HoodieDeleteBlock deletes) {
          Stream.of(deletes.getRecordsToDelete())
              .forEach(it -> out.accept(it.getRecordKey(), null));
        } else if (block instanceof HoodieDataBlock upserts) {
          try (ClosableIterator<IndexedRecord> rows = upserts.getEngineRecordIterator(context())) {
            rows.forEachRemaining(row -> out.accept(SliceMerge.key(row), row));
          }
        } else {
          throw damaged();
        }
      }
    }
  }

  /** Refuses a file that is gone. */
  StoragePathInfo find(String path) throws IOException {
    return connection.find(path).orElseThrow(() -> gone.apply(path));
  }

  Refusal damaged() {
    TableSpec table = connection.spec();
    return table.refusal(
        Cause.STORAGE,
        "A log file of the table " + table.path() + " is damaged.",
        table.info().foreign()
            ? "compact the table with the tool that writes it, and " + Refusal.START_OVER
            : "in the job that writes it, " + Refusal.rebuild(List.of(table.name())));
  }

  private HoodieFileGroupReader<IndexedRecord> open(Slice slice, String asOf) throws IOException {
    List<HoodieLogFile> logs = new ArrayList<>();
    for (String log : slice.logs()) {
      logs.add(new HoodieLogFile(find(log)));
    }
    HoodieBaseFile base = slice.base() == null ? null : new HoodieBaseFile(find(slice.base()));
    HoodieTableMetaClient meta = connection.meta();
    TypedProperties props = new TypedProperties();
    props.putAll(meta.getTableConfig().getProps());
    props.putAll(HudiOptions.DEFAULTS);
    return HoodieFileGroupReader.<IndexedRecord>builder()
        .withReaderContext(context())
        .withHoodieTableMetaClient(meta)
        .withProps(props)
        .withLatestCommitTime(asOf)
        .withDataSchema(schema)
        .withRequestedSchema(schema)
        .withPartitionPath(slice.partition())
        .withBaseFileOption(Option.ofNullable(base))
        .withLogFiles(logs.stream())
        // Each of our log files holds one write, so the slice says all about what counts.
        .withAllowInflightInstants(!connection.spec().info().foreign())
        .build();
  }

  private HoodieAvroReaderContext context() {
    HoodieTableMetaClient meta = connection.meta();
    return new HoodieAvroReaderContext(
        meta.getStorageConf(), meta.getTableConfig(), Option.empty(), Option.empty());
  }

  private <T, R> CloseableIterator<R> checked(
      HoodieFileGroupReader<?> reader, ClosableIterator<T> records, Function<T, R> convert)
      throws IOException {
    // Hudi passes over a damaged block without a word. Another tool's crash can leave one behind.
    if (reader.getReadStats().getTotalCorruptLogBlock() > 0 && !connection.sharesLogFiles()) {
      reader.close();
      throw damaged();
    }
    return CloseableIterator.adapterForIterator(
        new CloseableMappingIterator<>(records, convert), reader);
  }
}
