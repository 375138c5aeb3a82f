package io.hudijoin.join.flink;

import io.hudijoin.join.FanOuts;
import io.hudijoin.join.ttl.Mirror;
import io.hudijoin.join.ttl.StaleLog;
import io.hudijoin.plan.Node;
import io.hudijoin.progress.CatchUp;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.storage.Location;
import java.util.function.Function;
import org.apache.flink.table.data.RowData;

/**
 * What a job gives its joins besides their inputs.
 *
 * @param firstLoad tells when the TTL's clock may start
 * @param staleFolder holds each star's {@link StaleLog}
 * @param mirrors gives the Hudi table from which a scan's rows can be read again
 */
public record JoinEnvironment(
    ProgressStore board,
    CatchUp firstLoad,
    Location staleFolder,
    Function<Node.Scan, Mirror<RowData>> mirrors,
    FanOuts.Pace pace) {}
