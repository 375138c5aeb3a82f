package io.hudijoin.runtime.cluster;

import io.hudijoin.deployment.JobRecord;
import io.hudijoin.description.JobDescription;
import io.hudijoin.description.JobDescription.FromHudi;
import io.hudijoin.description.catalog.Address;
import io.hudijoin.storage.Location;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * What a cluster needs for a job, by where its folders are and which catalogs it has.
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
    boolean glue = registers(job, Address.Glue.class);
    Map<String, Boolean> optional =
        Map.of(
            "hudijoin-s3",
            onS3 || glue,
            "glue",
            glue,
            "hudijoin-hive",
            registers(job, Address.Hive.class));
    return new ClusterNeeds(
        allJars.stream().filter(jar -> optional.getOrDefault(artifact(jar), true)).toList(),
        folders.stream()
            .filter(Location::isLocal)
            .map(folder -> Path.of(folder.path()))
            .reduce(ClusterNeeds::commonFolder)
            .map(common -> List.of("Each machine of the cluster must have " + common + " mounted."))
            .orElse(List.of()));
  }

  private static boolean registers(JobDescription job, Class<? extends Address> kind) {
    return job.writes().stream()
        .anyMatch(write -> write.catalog() != null && kind.isInstance(write.catalog().address()));
  }

  private static String artifact(String jar) {
    return Path.of(jar).getFileName().toString().replaceFirst("(-[\\d.]+)?\\.jar$", "");
  }

  private static Path commonFolder(Path one, Path other) {
    return other.startsWith(one) ? one : commonFolder(one.getParent(), other);
  }
}
