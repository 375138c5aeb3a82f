package io.hudijoin.sink.hudi.compaction;

import io.hudijoin.progress.CatchUp;
import io.hudijoin.storage.Location;
import java.io.Serializable;

/**
 * The end of a table's first load or refill, which a compaction follows at once.
 *
 * @param loaded tells when the table, and those that it reads, have committed their loads
 * @param done is there once Parquet has the load. A refill deletes it
 */
public record Landing(CatchUp loaded, Location done) implements Serializable {}
