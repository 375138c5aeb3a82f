package io.hudijoin.verify;

import io.hudijoin.description.JobDescription;
import io.hudijoin.storage.Location;
import io.hudijoin.verify.tap.Watch;
import java.util.Map;

/** One comparison of a deployed job's tables with what they should hold. */
public final class Verification {
  private Verification() {}

  /** The folder of a job's record in which its taps look for a watch. */
  public static Location home(Location state) {
    return Watch.home(state);
  }

  public static Verifier.Result compare(
      JobDescription job,
      Map<String, String> passwords,
      Verifier.Request request,
      VerifyProgress progress)
      throws Exception {
    return Verifier.compare(job, passwords, request, progress);
  }
}
