"""A real Kafka broker as a local process, and topics on it."""

import itertools
import json
import os
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from confluent_kafka import OFFSET_BEGINNING, Consumer, Producer, TopicPartition
from confluent_kafka.admin import (
    AclBinding,
    AclOperation,
    AclPermissionType,
    AdminClient,
    NewPartitions,
    NewTopic,
    OffsetSpec,
    ResourcePatternType,
    ResourceType,
)

import hudijoin as hj
from hudijoin.gateway import java
from support.command import SHORT_LIVED
from support.polling import until
from support.ports import free_port
from support.servers import maven

PASSWORD = 's3cret "\\ kafka'

_numbers = itertools.count(1)


class Broker:
    """`secure` is a second address, which asks for TLS and a SASL login as `reader`."""

    def __init__(self, folder):
        self.address, self.secure = (f"127.0.0.1:{free_port()}" for _ in range(2))
        self.certificate = folder / "broker.pem"
        self.tls = {
            "security.protocol": "SASL_SSL",
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": self.certificate,
            "sasl.mechanism": "PLAIN",
        }
        self.settings = {"bootstrap.servers": self.address, "log_level": 0}
        self.admin = AdminClient(self.settings)

    def topic(self, partitions=1, name=None, settings=()):
        topic = Topic(self, name or f"topic{next(_numbers)}")
        request = [NewTopic(topic.name, partitions, config=dict(settings))]
        self.admin.create_topics(request)[topic.name].result(60)
        topic.wait_for(partitions)
        return topic


class Topic:
    def __init__(self, broker, name):
        self.broker, self.name = broker, name
        self._producer = Producer(broker.settings | {"topic.metadata.refresh.interval.ms": 200})

    def stream(self, format, schema, key="id", **arguments):
        return hj.Kafka(self.broker.address, self.name, format, schema, key, **arguments)

    def secure_stream(self, format, schema, password=PASSWORD):
        login = self.broker.tls | {"sasl.username": "reader", "sasl.password": password}
        return hj.Kafka(self.broker.secure, self.name, format, schema, "id", properties=login)

    def send(self, *values, producer=None, **where):
        """A dict or a list goes as JSON, and a pair is a key and a value.

        `where` can give the partition and the timestamp.
        """
        failures = []
        producer = self._producer if producer is None else producer
        for record in values:
            key, value = record if isinstance(record, tuple) else (where.get("key"), record)
            text = json.dumps(value) if isinstance(value, dict | list) else value
            producer.produce(
                self.name,
                text,
                on_delivery=lambda error, _: failures.append(error),
                **where | {"key": key},
            )
        assert producer.flush(60) == 0
        assert not any(failures)

    def transaction(self, *values, commit, **where):
        producer = Producer(self.broker.settings | {"transactional.id": self.name})
        producer.init_transactions(60)
        producer.begin_transaction()
        self.send(*values, producer=producer, **where)
        (producer.commit_transaction if commit else producer.abort_transaction)(60)

    def grow(self, partitions):
        request = [NewPartitions(self.name, partitions)]
        self.broker.admin.create_partitions(request)[self.name].result(60)
        self.wait_for(partitions)

    def wait_for(self, partitions):
        def leaders():
            found = self._producer.list_topics(self.name, timeout=30).topics[self.name]
            return sum(each.leader >= 0 for each in found.partitions.values())

        until(lambda: leaders() == partitions, "each partition has a leader")

    def delete_before(self, offset):
        for done in self.broker.admin.delete_records(
            [TopicPartition(self.name, 0, offset)]
        ).values():
            done.result(60)

    def end(self):
        asked = {TopicPartition(self.name, 0): OffsetSpec.latest()}
        (found,) = self.broker.admin.list_offsets(asked).values()
        return found.result(60).offset

    def offsets(self):
        """Those of the first partition that hold a record."""
        settings = {"group.id": "offsets", "enable.partition.eof": True, "fetch.wait.max.ms": 10}
        consumer = Consumer(self.broker.settings | settings | {"enable.auto.commit": False})
        consumer.assign([TopicPartition(self.name, 0, OFFSET_BEGINNING)])
        found = []
        while not (record := consumer.poll(60)).error():
            found.append(record.offset())
        consumer.close()
        return found

    def allow_only_reading(self):
        """To `reader`, who has every right to a topic with no rule."""
        topic = (ResourceType.TOPIC, self.name, ResourcePatternType.LITERAL)
        rule = AclBinding(*topic, "User:reader", "*", AclOperation.READ, AclPermissionType.ALLOW)
        self.broker.admin.create_acls([rule])[rule].result(60)

    def commit(self, group, offset):
        consumer = Consumer(self.broker.settings | {"group.id": group})
        consumer.commit(offsets=[TopicPartition(self.name, 0, offset)], asynchronous=False)
        consumer.close()

    def committed(self, group):
        consumer = Consumer(self.broker.settings | {"group.id": group})
        (found,) = consumer.committed([TopicPartition(self.name, 0)], timeout=60)
        consumer.close()
        return found.offset


@contextmanager
def kafka():
    jars = maven.jars("org.apache.kafka:kafka_2.13:4.1.1")
    run = [java.find(), "-Xmx512m", *SHORT_LIVED, "-XX:+UseSerialGC"]
    run += ["-cp", os.pathsep.join(map(str, jars))]
    with tempfile.TemporaryDirectory(prefix="hudijoin-kafka-") as name:
        folder = Path(name)
        broker = Broker(folder)
        settings = folder / "server.properties"
        settings.write_text(_settings(broker, folder))
        cluster = ["--cluster-id", "aHVkaWpvaW4tdGVzdHMhIQ", "--config", settings]
        subprocess.run([*run, "kafka.tools.StorageTool", "format", *cluster], check=True)
        with subprocess.Popen([*run, "kafka.Kafka", settings]) as process:
            try:
                broker.admin.list_topics(timeout=120)
                yield broker
            finally:
                process.kill()


def _settings(broker, folder):
    store = ["-keystore", folder / "keys.p12", "-storepass", "throwaway", "-alias", "broker"]
    subject = ["-dname", "CN=broker", "-ext", "san=ip:127.0.0.1"]
    subprocess.run(["keytool", "-genkeypair", "-keyalg", "EC", *subject, *store], check=True)
    subprocess.run(
        ["keytool", "-exportcert", "-rfc", "-file", broker.certificate, *store], check=True
    )
    controller = f"127.0.0.1:{free_port()}"
    clients = f"PLAINTEXT://{broker.address},SASL_SSL://{broker.secure}"
    module = "org.apache.kafka.common.security.plain.PlainLoginModule"
    login = f"{module} required user_reader={json.dumps(PASSWORD)};"
    scram = "org.apache.kafka.common.security.scram.ScramLoginModule"
    protocols = "PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT"
    settings = {
        "process.roles": "broker,controller",
        "node.id": 1,
        "controller.quorum.voters": f"1@{controller}",
        "controller.listener.names": "CONTROLLER",
        "listeners": f"{clients},CONTROLLER://{controller}",
        "advertised.listeners": clients,
        "listener.security.protocol.map": protocols,
        "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-512",
        "listener.name.sasl_ssl.plain.sasl.jaas.config": login,
        "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config": f"{scram} required;",
        "ssl.keystore.location": folder / "keys.p12",
        "ssl.keystore.type": "PKCS12",
        "ssl.keystore.password": "throwaway",
        "auto.create.topics.enable": "false",
        "log.dirs": folder / "data",
        "log.retention.ms": -1,
        "log.cleaner.backoff.ms": 100,
        "log.cleaner.dedupe.buffer.size": 2**21,
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "allow.everyone.if.no.acl.found": "true",
        "super.users": "User:ANONYMOUS",
        "offsets.topic.replication.factor": 1,
        "offsets.topic.num.partitions": 1,
        "transaction.state.log.replication.factor": 1,
        "transaction.state.log.min.isr": 1,
        "transaction.state.log.num.partitions": 1,
    }
    return "".join(f"{name}={value}\n" for name, value in settings.items()).replace("\\", "\\\\")
