"""herald forward through a real sshd, to brokers whose addresses the client host cannot reach."""

import contextlib
import json
import os
import signal
import subprocess
from pathlib import Path

import pytest
from brokers import PASSWORD, address, script, write_settings
from kafka_wire import read_frame, reply, request, schema, scripted_broker, versions
from network import CLIENT, HIDDEN, SERVER
from programs import HERALD, wait_until
from sshd import prepare_bastion

HIDDEN_BOOTSTRAP = address("hidden", host=HIDDEN)


@pytest.fixture(scope="module")
def bastion(server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("ssh")
    with server.background(*prepare_bastion(folder, SERVER)):
        wait_until(lambda: server.listens(SERVER, 22), "sshd")
        yield folder


class Forward:
    def __init__(self, client, bastion, folder):
        self.client, self.bastion, self.folder = client, bastion, folder
        self.environment = os.environ | {"PATH": f"{bastion}:{os.environ['PATH']}"}
        self.stack = contextlib.ExitStack()

    def command(self, *arguments, settings=None, via="bastion"):
        config = ["--config", write_settings(self.folder / "forward.properties", settings)] if settings else []
        patience = () if "--timeout" in arguments else ("--timeout", 120)
        return HERALD, "forward", f"--ssh={via}", *arguments, *config, *patience

    def refusal(self, *arguments, **options):
        result = self.client.run(*self.command(*arguments, **options), env=self.environment, check=False)
        assert result.returncode == 2
        return result.stderr

    def start(self, *arguments, **options):
        with open(self.folder / "notices", "w") as notices:
            command = self.command(*arguments, "-o", "json", **options)
            running = self.client.background(*command, env=self.environment, stdout=subprocess.PIPE, stderr=notices)
            self.process = self.stack.enter_context(running)
        self.stack.callback(lambda: (self.process.terminate(), self.process.wait()))
        line = self.process.stdout.readline()
        assert line and PASSWORD not in line, self.notices()
        self.summary = json.loads(line)
        self.bootstrap = self.summary["bootstrap"]
        self.login = self.java_login = {}
        return self

    def notices(self):
        return (self.folder / "notices").read_text()

    def ssh_call(self):
        return (self.bastion / "calls").read_text().splitlines()[-1].split()

    def kcat(self, *arguments, **options):
        settings = [f"-X{key}={value}" for key, value in (self.summary["settings"] | self.login).items()]
        return self.client.run("kcat", *settings, "-m", 60, *arguments, **options).stdout

    def tool(self, name, *arguments):
        config = write_settings(self.folder / "java.properties", self.summary["settings"] | self.java_login)
        server = ["--bootstrap-server", self.bootstrap]
        return self.client.run(script(name), *server, "--command-config", config, *arguments).stdout

    def brokers(self):
        return {broker["id"]: broker["name"] for broker in json.loads(self.kcat("-L", "-J"))["brokers"]}

    def round_trip(self, topic, partitions, message):
        for partition in range(partitions):
            self.kcat("-P", "-t", topic, "-p", partition, input=message + "\n")
        sent = {f"{partition} {message}" for partition in range(partitions)}
        wait_until(lambda: sent <= set(self.kcat("-C", "-e", "-t", topic, "-f", "%p %s\n").splitlines()), "messages")

    def exercise(self, topic):
        """Both kinds of client produce, commit a transaction and consume in a group. The topic has 2 partitions."""
        self.round_trip(topic, 2, "from kcat")
        self.kcat("-P", "-t", topic, f"-Xtransactional.id=kcat-{topic}", input="committed\n")
        records = ["--num-records", 20, "--record-size", 100_000, "--throughput", -1]
        self.tool("producer-perf-test", "--topic", topic, *records, "--transactional-id", f"java-{topic}")
        group = ["-G", f"kcat-{topic}", "-Xauto.offset.reset=earliest", "-c", 23, "-f", "%S\n", topic]
        assert self.kcat(*group).split().count("100000") == 20
        reading = ["--topic", topic, "--group", f"java-{topic}", "--from-beginning", "--max-messages", 23]
        lines = self.tool("console-consumer", *reading, "--isolation-level", "read_committed").splitlines()
        assert lines.count("from kcat") == 2 and "committed" in lines


@pytest.fixture
def forward(client, bastion, tmp_path):
    forward = Forward(client, bastion, tmp_path)
    with forward.stack:
        yield forward


def log_in(forward, kafka):
    """With PLAIN for kcat: before librdkafka 2.6.1, its SCRAM does not work with Kafka 4."""
    forward.login = {"sasl.mechanism": "PLAIN", "sasl.username": "app", "sasl.password": PASSWORD}
    forward.java_login = kafka.java("SASL_PLAINTEXT")


def test_unmodified_clients_work_on_plaintext(kafka, forward):
    kafka.create_topic("plain", "1,2")
    forward.start(HIDDEN_BOOTSTRAP, "--port", 19092)
    assert forward.summary["settings"] == {"bootstrap.servers": "127.0.0.1:19092", "security.protocol": "PLAINTEXT"}
    assert forward.brokers() == {1: "127.0.0.1:19093", 2: "127.0.0.1:19094"}
    forward.exercise("plain")
    assert HIDDEN not in " ".join(forward.ssh_call())


def test_unmodified_clients_work_on_sasl_ssl(kafka, forward):
    kafka.create_topic("secure", "1,2")
    forward.start(address("hidden_secure", host=HIDDEN), settings=kafka.java("SASL_SSL"))
    assert forward.summary["settings"]["security.protocol"] == "SASL_PLAINTEXT"
    log_in(forward, kafka)
    forward.exercise("secure")
    # The login in --config is not lent.
    forward.login["sasl.password"] = "wrong"
    assert not forward.kcat("-L", "-m", 2, check=False)


def test_the_login_may_be_left_to_the_client(kafka, forward):
    forward.start(address("hidden_secure", host=HIDDEN), settings=kafka.java("SSL"))
    assert forward.summary["brokers"] == []
    assert forward.summary["settings"]["security.protocol"] == "SASL_PLAINTEXT"
    log_in(forward, kafka)
    forward.round_trip("orders", 2, "late")


def test_brokers_that_advertise_localhost_are_reached_from_the_bastion(kafka, forward):
    forward.start(address("localhost", host="localhost")).round_trip("orders", 2, "local")
    forward.kcat("-P", "-t", "orders", "-Xacks=0", input="unacknowledged\n" * 1000)
    wait_until(lambda: forward.kcat("-C", "-e", "-t", "orders").count("unacknowledged") == 1000, "every message")


def test_a_client_certificate_is_lent_only_on_request(kafka, forward):
    mutual, settings = address("hidden_mutual", host=HIDDEN), kafka.java("SSL") | kafka.identity()
    assert "--lend-certificate" in forward.refusal(mutual, settings=settings)
    assert "requires a client certificate" in forward.refusal(mutual, settings=kafka.java("SSL"))
    forward.start(mutual, "--lend-certificate", settings=settings).round_trip("orders", 2, "lent")


def test_each_brokers_own_name_is_verified(kafka, forward, client):
    forward.start(address("misnamed"), settings=kafka.java("SSL"))
    with client.connect("127.0.0.1", int(forward.summary["brokers"][0]["local"].split(":")[1])) as connection:
        assert connection.recv(1) == b""
    assert f"the certificate lacks the name {HIDDEN}" in forward.notices()


def test_what_stops_it_from_starting_is_named(kafka, forward, client):
    assert "expects TLS" in forward.refusal(address("tls"))
    assert "cannot be reached from bastion" in forward.refusal(f"{HIDDEN}:1")
    assert "ended without connecting" in forward.refusal(HIDDEN_BOOTSTRAP, via="nobody@bastion")
    assert "takes a host, not options" in forward.refusal(HIDDEN_BOOTSTRAP, via="-v")
    with client.serve("127.0.0.1", 19093, print):
        assert "port 19093: it is already in use" in forward.refusal(HIDDEN_BOOTSTRAP, "--port", 19093)
        forward.start(f"{HIDDEN}:1,{HIDDEN_BOOTSTRAP}", "--port", 19092)
    assert [broker["local"] for broker in forward.summary["brokers"]] == ["127.0.0.1:19094", "127.0.0.1:19095"]
    assert "port 19093 is already in use" in forward.notices()


def test_it_binds_loopback_outlives_ssh_and_cleans_up(kafka, forward, client):
    forward.start(HIDDEN_BOOTSTRAP, "--port", 19092)
    assert [client.listens(CLIENT, number) for number in (19092, 19093)] == [False, False]
    first = forward.ssh_call()[0]
    os.kill(int(first), signal.SIGKILL)
    wait_until(lambda: forward.ssh_call()[0] != first, "a new ssh")
    forward.round_trip("orders", 2, "again")

    ssh, _, _, socks, *_ = forward.ssh_call()
    assert Path(socks).parent.stat().st_mode & 0o077 == 0
    forward.process.send_signal(signal.SIGINT)
    assert forward.process.wait() == 0
    assert not Path(f"/proc/{ssh}").exists() and not Path(socks).parent.exists()


def test_every_version_of_every_reply_with_an_address_is_rewritten(forward, server, client):
    calls = ["Produce", "Fetch", "Metadata", "FindCoordinator", "DescribeCluster", "ShareFetch", "ShareAcknowledge"]
    with server.serve(HIDDEN, 0, scripted_broker(*calls, Host="far." * 40, Port=9092)) as peer:
        forward.start(peer, "--port", 19092)
        with client.connect("127.0.0.1", 19092) as connection, connection.makefile("rb") as stream:
            offered = []
            for call in calls:
                known = [
                    version for version in versions(schema(call)["validVersions"]) if call != "Fetch" or version < 16
                ]
                offered.append({"ApiKey": schema(call)["apiKey"], "MinVersion": 0, "MaxVersion": known[-1]})
                for version in known:
                    connection.sendall(request(call, version))
                    want = reply(call, version, Host="127.0.0.1", Port=19093)
                    assert read_frame(stream) == b"corr" + want, f"{call} {version}"
            offered.append({"ApiKey": 18, "MinVersion": 0, "MaxVersion": 99})
            for version in versions(schema("ApiVersions")["validVersions"]):
                connection.sendall(request("ApiVersions", version))
                assert read_frame(stream) == b"corr" + reply("ApiVersions", version, ApiKeys=offered)


@pytest.mark.parametrize(
    ("answer", "stays", "notice"),
    [
        (b"\0\0\1\0corr", False, "ended in the middle of a reply"),
        (b"\0\0\1\0corr", True, "stalled in the middle of a reply"),
        (b"\x7f\0\0\0corr", True, "over the 64 MiB"),
    ],
)
def test_a_truncated_stalled_or_oversized_reply_ends_the_connection(forward, server, client, answer, stays, notice):
    def misbehave(connection):
        connection.recv(999)
        connection.sendall(answer)
        if stays:
            connection.recv(1)

    with (
        server.serve(HIDDEN, 7001, misbehave),
        server.serve(HIDDEN, 0, scripted_broker("Metadata", Host=HIDDEN, Port=7001)) as peer,
    ):
        forward.start(peer, "--port", 19092, "--timeout", 4)
        with client.connect("127.0.0.1", 19093) as connection:
            connection.sendall(request("Metadata", 12))
            assert connection.recv(1) == b""
    assert notice in forward.notices()


def test_a_host_from_a_broker_is_only_ever_a_host(forward, server, client):
    with server.serve(HIDDEN, 0, scripted_broker("Metadata", Host="-oUser=x $(y)\x1b[2J", Port=9092)) as peer:
        forward.start(peer, "--port", 19092)
        with client.connect("127.0.0.1", 19093) as connection:
            assert connection.recv(1) == b""
    assert r"-oUser=x $(y)\x1b[2J:9092: this is not a host name" in forward.notices()
    assert forward.ssh_call()[-2:] == ["--", "bastion"]


@pytest.mark.parametrize("secure", [False, True])
def test_clients_follow_a_scale_up_a_leader_change_and_a_restart(kafka, forward, client, secure):
    topic = f"moving-{secure}"
    kafka.create_topic(topic, "1:2,2:1")
    if secure:
        log_in(forward.start(address("hidden_secure", host=HIDDEN), settings=kafka.java("SASL_SSL")), kafka)
    else:
        forward.start(HIDDEN_BOOTSTRAP)

    def placement():
        partitions = json.loads(forward.kcat("-L", "-J", "-t", topic))["topics"][0]["partitions"]
        return [(each["leader"], {replica["id"] for replica in each["isrs"]}) for each in partitions]

    def move(*replicas):
        moves = [{"topic": topic, "partition": number, "replicas": each} for number, each in enumerate(replicas)]
        (forward.folder / "moves.json").write_text(json.dumps({"partitions": moves}))
        kafka.tool("reassign-partitions", "--execute", "--reassignment-json-file", forward.folder / "moves.json")
        wait_until(lambda: [in_sync for _, in_sync in placement()] == [set(each) for each in replicas], "the move")

    config = write_settings(forward.folder / "steady.properties", forward.summary["settings"] | forward.java_login)
    command = [script("console-producer"), "--bootstrap-server", forward.bootstrap, "--command-config", config]
    command += [
        "--topic",
        topic,
        "--sync",
        "--timeout",
        0,
        "--message-send-max-retries",
        1000,
        "--request-timeout-ms",
        30_000,
    ]
    with client.background(*command, stdin=subprocess.PIPE) as producer:

        def send(stage):
            sent = {f"{stage}-{number}" for number in range(20)}
            print(*sent, sep="\n", file=producer.stdin, flush=True)
            wait_until(lambda: sent <= set(forward.kcat("-C", "-e", "-t", topic).split()), stage)

        send("before")
        kafka.start(3)
        move([3], [3, 2])
        assert placement()[0][0] == 3 and "broker 3" in forward.notices()
        send("scaled")
        kafka.stop(2)
        assert placement()[1][0] == 3
        send("stopped")
        kafka.start(2)
        move([2], [2, 1])
        kafka.stop(3)
        send("restarted")
        producer.stdin.close()
        assert producer.wait() == 0
    kafka.create_topic(f"after-{secure}", "1,2")
    forward.exercise(f"after-{secure}")
