package io.hudijoin.verify;

import io.hudijoin.description.JobDescription.Server;
import io.hudijoin.expression.Expression;
import io.hudijoin.plan.Plan;
import io.hudijoin.progress.CatchUp;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.source.kafka.Replay;
import io.hudijoin.source.mysql.binlog.BinlogPosition;
import io.hudijoin.source.mysql.server.MySqlReader;
import io.hudijoin.storage.Location;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * The job that is verified.
 *
 * @param plan as it is deployed
 * @param home the folder in which its taps look for a watch
 * @param scratch a folder of this machine, for working files
 * @param servers as they are reached now
 * @param catchUp starts a wait for given ends of the binlogs
 */
public record Subject(
    Plan plan,
    ProgressStore board,
    Location home,
    Path scratch,
    List<Server> servers,
    Map<String, String> passwords,
    List<Replay> topics,
    Expression.Compiler compiler,
    Function<List<BinlogPosition.End>, CatchUp> catchUp) {
  MySqlReader connect(Server server) {
    return new MySqlReader(server, passwords.get(server.id()));
  }

  @Override
  public String toString() {
    return plan.job().name();
  }
}
