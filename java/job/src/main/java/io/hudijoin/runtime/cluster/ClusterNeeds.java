package io.hudijoin.runtime.cluster;

import io.hudijoin.deployment.JobRecord;
import io.hudijoin.description.JobDescription;
import io.hudijoin.description.JobDescription.FromHudi;
import io.hudijoin.storage.Location;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * What a cluster needs for a job, by where the job's folders are.
 *
 * @param jars the paths of those to send there
 * @param notices what the job's author has to see to
 */
public record ClusterNeeds(List<String> jars, List<String> notices) {
  public static ClusterNeeds of(JobDescription job, List<String> allJars) {
    List<Location> folders = new ArrayList<>();
    JobRecord.written(job).forEach(path -> folders.add(new Location(path)));
    job.writes().stream()
        .flatMap(write -> write.input().leaves())
        .filter(FromHudi.class::isInstance)
        .forEach(table -> folders.add(new Location(((FromHudi) table).path())));
    boolean onS3 = folders.stream().anyMatch(folder -> folder.path().startsWith("s3a:"));
    return new ClusterNeeds(
        allJars.stream().filter(jar -> onS3 || !jar.endsWith("/hudijoin-s3.jar")).toList(),
        folders.stream()
            .filter(Location::isLocal)
            .map(folder -> Path.of(folder.path()))
            .reduce(ClusterNeeds::commonFolder)
            .map(common -> List.of("Each machine of the cluster must have " + common + " mounted."))
            .orElse(List.of()));
  }

  private static Path commonFolder(Path one, Path other) {
    return other.startsWith(one) ? one : commonFolder(one.getParent(), other);
  }
}
