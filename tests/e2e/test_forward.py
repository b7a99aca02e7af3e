"""herald forward and herald doctor on the outside host, which has no route to the pods."""

import json
import uuid

import pytest
from harness import Load, assert_java_round_trip, assert_reaches_every_broker, eventually, outside, run
from harness.cli import command, forward
from harness.clients import scratch_file

pytestmark = pytest.mark.soak

PASSWORD = "correct-horse"
SECURE = {"tls": True, "authentication": {"type": "scram-sha-512"}}
SPEC = {
    "controllers": {"replicas": 1},
    "config": {"offsets.topic.num.partitions": 3, "transaction.state.log.num.partitions": 3},
    "users": [{"name": "app", "passwordSecret": {"name": "logins", "key": "app"}}],
    "listeners": [
        {"name": "apps", "type": "internal", "port": 9092},
        {"name": "secure", "type": "internal", "port": 9093} | SECURE,
        {"name": "nodes", "type": "nodePort", "port": 9094} | SECURE,
        {"name": "laptop", "type": "localhost", "port": 9095, "basePort": 19092} | SECURE,
    ],
}
LOGIN = {"user": "app", "password": PASSWORD}


@pytest.fixture(scope="module")
def events(cluster, namespace):
    namespace.put_secret("logins", {"app": PASSWORD})
    return cluster.apply(SPEC).wait()


def assert_fully_usable(client, brokers):
    """Both kinds of client produce to every broker, commit a transaction and consume in a group."""
    eventually(lambda: len(client.metadata().brokers) == brokers)
    addresses = client.metadata().brokers
    assert {address.partition(":")[0] for address in addresses.values()} <= {"127.0.0.1", "localhost"}
    topic = client.create_spread_topic(brokers)
    assert_reaches_every_broker(client, addresses, topic)
    client.kcat("-P", "-t", topic, f"-Xtransactional.id={uuid.uuid4()}", "-m", 60, input="committed\n")
    group = client.kcat("-G", uuid.uuid4(), "-Xauto.offset.reset=earliest", "-c", brokers + 1, topic)
    assert "committed" in group.splitlines()

    topic = client.create_spread_topic(brokers)
    assert_java_round_trip(client, topic)
    records = ["--num-records", 20, "--record-size", 100_000, "--throughput", -1]
    client.tool("producer-perf-test", "--topic", topic, *records, "--transactional-id", uuid.uuid4())
    eventually(lambda: client.consume(topic, "%S").count("100000") == 20)


def test_doctor_passes_the_outside_listener_and_faults_the_internal_one(events):
    login = f"security.protocol=SASL_SSL\nsasl.mechanism=SCRAM-SHA-512\nsasl.username=app\nsasl.password={PASSWORD}\n"
    doctor = command(events, "doctor", "--cluster", events.name)
    report = json.loads(outside.run(*doctor, "--config", scratch_file(login)))
    assert {row["id"]: row["address"] for row in report["brokers"]} == events.advertised("nodes")
    result = outside.run(*doctor, "--listener", "apps", check=False)
    assert result.returncode == 1
    assert json.loads(result.stdout)["faults"][0]["code"] == "internal-name"
    assert json.loads(run(*doctor, "--listener", "apps"))["ok"]


def test_a_service_is_enough(events):
    with forward(events, "--service", f"{events.namespace.name}/events-apps-bootstrap:9092") as client:
        assert_fully_usable(client, 3)


def test_each_way_follows_a_restart_and_a_scale_up(events):
    with (
        forward(events, events.name, "--listener", "apps") as plain,
        forward(events, events.name, "--listener", "secure", **LOGIN) as secure,
        forward(events, events.name, **LOGIN) as tunnelled,
    ):
        assert tunnelled.metadata().brokers == events.advertised("laptop")
        plain.create_topic("orders")
        with Load(plain, "orders"), Load(secure, "orders"), Load(tunnelled, "orders"):
            before = events.pod_uids()
            events.namespace.kubectl("delete", "pod", events.broker(0))
            events.wait_for_new_pods(before, events.broker(0))
            events.scale(4).wait()
        for client in (plain, secure, tunnelled):
            assert_fully_usable(client, 4)
