"""Kafka clients that we did not write: kcat and Kafka's Java tools."""

import importlib.metadata
import json
import tempfile
import uuid
from dataclasses import dataclass, field
from pathlib import Path

from .commands import eventually
from .kube import STATE
from .lab import Host, outside

CONFIG_FLAGS = {"console-producer": "--producer.config", "console-consumer": "--consumer.config"}

# SCRAM against Kafka 4 needs librdkafka 2.6.1, which is newer than Debian's. Python's client carries a later one.
_LIBRDKAFKA = next(file for file in importlib.metadata.files("confluent-kafka") if file.name.startswith("librdkafka"))
SCRAM_KCAT = ("env", f"LD_PRELOAD={_LIBRDKAFKA.locate()}", "kcat")


def scratch_file(text):
    """The path of a new file that both hosts can read, and that lasts as long as the lab."""
    with tempfile.NamedTemporaryFile("w", dir=STATE, prefix="scratch-", delete=False) as file:
        file.write(text)
    return Path(file.name)


@dataclass
class Partition:
    leader: int
    replicas: list
    in_sync: list


@dataclass
class Metadata:
    brokers: dict  # id: "host:port", with brackets around an IPv6 address as in status
    topics: dict  # name: [Partition], by partition number

    @classmethod
    def parse(cls, text):
        def address(name):
            host, _, port = name.rpartition(":")
            return f"[{host.strip('[]')}]:{port}" if ":" in host else name

        def partitions(topic):
            return [
                Partition(p["leader"], [r["id"] for r in p["replicas"]], [r["id"] for r in p["isrs"]])
                for p in sorted(topic["partitions"], key=lambda p: p["partition"])
            ]

        listing = json.loads(text)
        brokers = {broker["id"]: address(broker["name"]) for broker in listing["brokers"]}
        return cls(brokers, {topic["topic"]: partitions(topic) for topic in listing["topics"]})


@dataclass
class Client:
    """One way into a cluster. Host names are always verified."""

    bootstrap: str
    host: Host = outside
    ca: str = ""  # PEM text; turns TLS on
    identity: str = ""  # PEM text: a PKCS#8 key and its certificate
    user: str = ""  # turns SASL on
    password: str = ""
    mechanism: str = "SCRAM-SHA-512"
    extra: dict = field(default_factory=dict)  # further settings, given to every kind of client

    def _common_settings(self):
        return {"security.protocol": ("SASL_" if self.user else "") + ("SSL" if self.ca else "PLAINTEXT")}

    def librdkafka_settings(self):
        settings = self._common_settings() | {"bootstrap.servers": self.bootstrap}
        if self.ca:
            settings["ssl.ca.location"] = str(scratch_file(self.ca))
            settings["ssl.endpoint.identification.algorithm"] = "https"
        if self.identity:
            settings["ssl.key.location"] = settings["ssl.certificate.location"] = str(scratch_file(self.identity))
        if self.user:
            settings |= {"sasl.mechanism": self.mechanism, "sasl.username": self.user, "sasl.password": self.password}
        return settings | self.extra

    def java_properties(self):
        settings = self._common_settings()
        for store, pem in (("truststore", self.ca), ("keystore", self.identity)):
            if pem:
                settings |= {f"ssl.{store}.type": "PEM", f"ssl.{store}.location": scratch_file(pem)}
        if self.user:
            module = "plain.PlainLoginModule" if self.mechanism == "PLAIN" else "scram.ScramLoginModule"
            user, password = (json.dumps(text, ensure_ascii=False) for text in (self.user, self.password))
            login = f"org.apache.kafka.common.security.{module} required username={user} password={password};"
            settings |= {"sasl.mechanism": self.mechanism, "sasl.jaas.config": login}
        # Java's properties files read JSON's escapes.
        lines = (f"{key}={json.dumps(str(value))[1:-1]}\n" for key, value in (settings | self.extra).items())
        return scratch_file("".join(lines))

    def kcat(self, *arguments, **options):
        settings = [f"-X{key}={value}" for key, value in self.librdkafka_settings().items()]
        program = SCRAM_KCAT if self.user and self.mechanism.startswith("SCRAM") else ("kcat",)
        return self.host.run(*program, *settings, *arguments, **options)

    def tool_command(self, name):
        config = CONFIG_FLAGS.get(name, "--command-config")
        return [f"kafka-{name}.sh", "--bootstrap-server", self.bootstrap, config, self.java_properties()]

    def tool(self, name, *arguments, **options):
        """Runs one of Kafka's tools: tool("topics", "--list")."""
        result = self.host.run(*self.tool_command(name), *arguments, **options)
        # The console tools announce on standard output that they have renamed this flag.
        return result.removeprefix(_notice(result)) if isinstance(result, str) else result

    def metadata(self):
        return Metadata.parse(self.kcat("-L", "-J", "-m", 15))

    def create_topic(self, topic, partitions=3, replicas=3):
        """Returns its partitions once each has a leader."""
        self.tool("topics", "--create", "--topic", topic, "--partitions", partitions, "--replication-factor", replicas)

        def led():
            found = self.metadata().topics[topic]
            return sum(partition.leader >= 0 for partition in found) == partitions and found

        return eventually(led)

    def create_spread_topic(self, brokers):
        """Creates a topic whose partition N is led by broker N, and returns its name."""
        topic = f"spread-{uuid.uuid4().hex[:6]}"
        replicas = [":".join(str((first + n) % brokers) for n in range(min(3, brokers))) for first in range(brokers)]
        self.tool("topics", "--create", "--topic", topic, "--replica-assignment", ",".join(replicas))
        eventually(lambda: [partition.leader for partition in self.metadata().topics[topic]] == list(range(brokers)))
        return topic

    def quorum(self):
        """The leader's node id, and each voter's directory id by its node id."""
        rows = [line.split() for line in self.tool("metadata-quorum", "describe", "--replication").splitlines()]
        voters = [row for row in rows if row and row[-1] in ("Leader", "Follower")]
        leader = [int(row[0]) for row in voters if row[-1] == "Leader"][0]
        return leader, {int(row[0]): row[1] for row in voters}

    def produce(self, topic, messages, partition=-1):
        lines = "".join(f"{message}\n" for message in messages)
        self.kcat("-P", "-t", topic, "-p", partition, "-Xacks=all", "-Xmessage.timeout.ms=90000", input=lines)

    def consume(self, topic, format="%s"):
        """Every message in the topic, in kcat's format."""
        return self.kcat("-C", "-t", topic, "-e", "-q", "-Xfetch.wait.max.ms=50", "-f", format + "\n").splitlines()

    def round_trip(self, topic):
        """Produces to and consumes from every partition. Returns the ids of their leaders."""
        partitions = eventually(lambda: self.metadata().topics[topic])
        message = uuid.uuid4().hex
        for number in range(len(partitions)):
            self.produce(topic, [message], number)
        sent = {f"{number} {message}" for number in range(len(partitions))}
        eventually(lambda: sent <= set(self.consume(topic, "%p %s")), timeout=60)
        return {partition.leader for partition in partitions}


def _notice(output):
    first = output.partition("\n")[0]
    return first + "\n" if ".config is deprecated" in first else ""
