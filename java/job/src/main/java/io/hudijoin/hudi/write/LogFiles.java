package io.hudijoin.hudi.write;

import io.hudijoin.hudi.Slice;
import io.hudijoin.hudi.TableClient;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.apache.hudi.client.WriteStatus;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieBaseFile;
import org.apache.hudi.common.model.HoodieDeltaWriteStat;
import org.apache.hudi.common.model.HoodieLogFile;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.table.log.HoodieLogFormat;
import org.apache.hudi.common.table.log.HoodieLogFormatWriter;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.common.util.SizeEstimator;
import org.apache.hudi.io.HoodieAppendHandle;
import org.apache.hudi.table.HoodieJavaTable;

/** Merge-on-read: each write is a new log file. */
record LogFiles(TableClient connection, HoodieJavaTable<Object> table) {
  private static final int BYTES_PER_RECORD = 128;

  /**
   * On version 6 a log file is named after its base file, and numbered. Hudi would go by the files
   * that were committed when the writer began, so the name is taken from {@code old}.
   */
  List<WriteStatus> write(String instant, Slice old, Stream<HoodieRecord<Object>> changes) {
    HoodieBaseFile base =
        connection.isBeforeVersion8()
            ? new HoodieBaseFile(connection.file(old.base()).toString())
            : null;
    HoodieAppendHandle<Object, ?, ?, ?> handle =
        new HoodieAppendHandle<>(
            table.getConfig(),
            instant,
            table,
            old.partition(),
            old.fileId(),
            changes.iterator(),
            table.getTaskContextSupplier()) {
          /** Our buffer bounds a block already, and Hudi's estimate walks each object graph. */
          @Override
          @SuppressWarnings("rawtypes")
          protected SizeEstimator<HoodieRecord> getSizeEstimator() {
            return record -> BYTES_PER_RECORD;
          }

          @Override
          protected HoodieLogFormat.Writer createLogWriter(
              String time, String suffix, Option<FileSlice> listed) {
            if (base == null) {
              return super.createLogWriter(time, suffix, listed);
            }
            return Uncheck.get(
                HoodieLogFormatWriter.builder()
                        .withParentPath(
                            FSUtils.constructAbsolutePath(config.getBasePath(), partitionPath))
                        .withLogFileId(fileId)
                        .withInstantTime(base.getCommitTime())
                        .withLogVersion(nextVersion(old))
                        .withLogWriteToken(WriteToken.of(instant))
                        .withFileSize(0L)
                        .withSizeThreshold(config.getLogFileMaxSize())
                        .withStorage(storage)
                        .withFileCreationCallback(getLogCreationCallback())
                        .withFileExtension(HoodieLogFile.DELTA_EXTENSION)
                    ::build);
          }
        };
    handle.doAppend();
    List<WriteStatus> written = handle.close();
    for (WriteStatus status : base == null ? List.<WriteStatus>of() : written) {
      HoodieDeltaWriteStat stat = (HoodieDeltaWriteStat) status.getStat();
      stat.setPrevCommit(base.getCommitTime());
      stat.setBaseFile(base.getFileName());
      stat.setLogFiles(List.of(connection.file(stat.getPath()).getName()));
    }
    return written;
  }

  private int nextVersion(Slice old) {
    return old.logs().isEmpty()
        ? HoodieLogFile.LOGFILE_BASE_VERSION
        : new HoodieLogFile(connection.file(old.logs().get(old.logs().size() - 1))).getLogVersion()
            + 1;
  }
}
