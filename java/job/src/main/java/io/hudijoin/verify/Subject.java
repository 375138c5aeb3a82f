package io.hudijoin.verify;

import io.hudijoin.calc.Expression;
import io.hudijoin.description.JobDescription.Server;
import io.hudijoin.kafka.Replay;
import io.hudijoin.mysql.BinlogPosition;
import io.hudijoin.plan.Plan;
import io.hudijoin.progress.Board;
import io.hudijoin.progress.CatchUp;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * The job that is verified.
 *
 * @param plan as it is deployed
 * @param home the folder for working files, in which its taps look for a watch
 * @param servers as they are reached now
 * @param catchUp starts a wait for given ends of the binlogs
 */
public record Subject(
    Plan plan,
    Board board,
    Path home,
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
