package io.hudijoin.run;

import io.hudijoin.error.Cause;
import io.hudijoin.runtime.cluster.ApplicationRun;

/** The jar's main, which users' deployments name. Its argument is a bundle's job.json. */
public final class Application {
  private Application() {}

  public static void main(String[] arguments) throws Exception {
    if (arguments.length != 1) {
      throw Cause.INVALID_JOB.refusal(
          "The job was given %d arguments, and takes one.".formatted(arguments.length),
          "give the path of the job.json that `hudijoin bundle` wrote.");
    }
    ApplicationRun.start(arguments[0]);
  }
}
