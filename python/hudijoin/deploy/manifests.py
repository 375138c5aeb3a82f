"""The files of a bundle that start it on Kubernetes and on YARN."""

import json
import re
import shlex

_MAIN = "io.hudijoin.run.Application"
_JVM = "-Duser.timezone=UTC -Dfile.encoding=UTF-8"
# Flink's Kubernetes operator allows no longer.
_LONGEST_NAME = 45

_DOCKERFILE = """\
FROM flink:2.2-java17
COPY jars /opt/flink/usrlib
COPY job.json secrets.json /opt/flink/hudijoin/
"""

# Flink writes the checkpoints, and cannot use the job's own clients for that.
_FOR_CHECKPOINTS = {
    "hdfs": "COPY jars/hadoop-client-* jars/commons-logging-* /opt/flink/lib/\n",
    "s3a": "RUN mkdir plugins/s3 && cp opt/flink-s3-fs-hadoop-*.jar plugins/s3/\n",
}

_DEPLOYMENT = """\
# Build the Dockerfile beside this file, push the image, and put its name below.
# The Secret {name} must hold each variable under `env`.
apiVersion: flink.apache.org/v1beta1
kind: FlinkDeployment
metadata:
  name: {name}
spec:
  image: {name}:latest
  flinkVersion: v2_2
  serviceAccount: flink
  flinkConfiguration:
{settings}
  jobManager:
    resource: {{memory: 2048m, cpu: 1}}
    podTemplate:
      spec:
        containers:
          - name: flink-main-container
            env:{variables}
  taskManager:
    resource: {{memory: 4096m, cpu: 1}}
  job:
    jarURI: local:///opt/flink/usrlib/hudijoin.jar
    entryClass: {main}
    args: [/opt/flink/hudijoin/job.json]
    parallelism: {parallelism}
    # The job finds its own newest checkpoint, so the operator must hand it none.
    upgradeMode: stateless
"""

_VARIABLE = """
              - name: "{variable}"
                valueFrom: {{secretKeyRef: {{name: {name}, key: "{variable}"}}}}"""

_YARN = """\
#!/usr/bin/env bash
# Starts the job on YARN. Flink ships $FLINK_HOME/usrlib, so copy jars/ there first.
set -euo pipefail
cd "$(dirname "$0")"

HADOOP_CLASSPATH=$(hadoop classpath)
export HADOOP_CLASSPATH

# The secrets go by a file that only this user can read, here and in YARN's staging folder.
# Flink's options would show in its web UI, its logs and `ps`.
hudijoin_private=$(mktemp -d)
trap 'rm -r "$hudijoin_private"' EXIT
(
  umask 077
  for hudijoin_name in {variables}; do
    printf '%s=%s\\0' "$hudijoin_name" "${{!hudijoin_name?export it first}}"
  done >"$hudijoin_private/hudijoin-variables"
)

"$FLINK_HOME/bin/flink" run --target yarn-application \\
  -Dyarn.classpath.include-user-jar=DISABLED \\
  -Dyarn.ship-files="$PWD/job.json;$PWD/secrets.json;$hudijoin_private/hudijoin-variables" \\
{settings}
  --class {main} "$FLINK_HOME/usrlib/hudijoin.jar" job.json
"""


def files(
    job: str, record: str, parallelism: int, options: dict[str, str], variables: list[str]
) -> dict[str, str]:
    """The text of each by its name."""
    name = re.sub(r"[^a-z0-9]+", "-", f"hudijoin-{job}".lower())[:_LONGEST_NAME].strip("-")
    # The job's options, since those that are for a cluster count only at its start.
    settings = {
        "env.java.opts.jobmanager": _JVM,
        "env.java.opts.taskmanager": _JVM,
        "taskmanager.numberOfTaskSlots": "1",
    } | options
    on_yarn = settings | {
        "yarn.application.name": name,
        "jobmanager.memory.process.size": "2048m",
        "taskmanager.memory.process.size": "4096m",
    }
    return {
        "Dockerfile": _DOCKERFILE + _FOR_CHECKPOINTS.get(record.partition(":")[0], ""),
        "flinkdeployment.yaml": _DEPLOYMENT.format(
            name=name,
            main=_MAIN,
            parallelism=parallelism,
            settings="\n".join(f"    {key}: {json.dumps(text)}" for key, text in settings.items()),
            variables="".join(_VARIABLE.format(variable=each, name=name) for each in variables)
            or " []",
        ),
        "yarn.sh": _YARN.format(
            main=_MAIN,
            variables=" ".join(variables),
            settings="\n".join(
                f"  {shlex.quote(f'-D{key}={text}')} \\"
                for key, text in (on_yarn | options).items()
            ),
        ),
    }
