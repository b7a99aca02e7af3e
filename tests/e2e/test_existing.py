"""A hand-written StatefulSet with data in it, adopted and then scaled. The tests build on each other."""

import os

import pytest
from harness import Client, assert_reaches_every_broker, eventually, examples, herald, inside, run


@pytest.fixture(scope="module")
def own_client(namespace):
    """Through the user's own listener, which holds a message from before Herald."""
    namespace.apply(*examples.read("existing")[1])
    eventually(lambda: namespace.get("statefulset", "kafka")["status"]["readyReplicas"] == 1)
    client = Client(f"kafka-0.kafka.{namespace.name}.svc:9092", inside)
    eventually(lambda: client.metadata().brokers)
    client.produce("orders", ["before Herald"])
    return client


@pytest.fixture(scope="module")
def client(cluster, namespace, own_client):
    image = herald.pods()[0]["spec"]["containers"][0]["image"]
    namespace.apply(run(os.environ["HERALD"], "inject", "-f", examples.FOLDER / "existing.yaml", "--image", image))
    cluster.wait()
    return cluster.client("outside", ca=cluster.authority(), identity=namespace.secret("events-user-app")["user.pem"])


def test_adopting_keeps_the_data_and_the_users_listener(cluster, client, own_client):
    assert eventually(lambda: client.consume("orders"), timeout=60) == ["before Herald"]
    assert client.metadata().brokers == cluster.advertised("outside")
    assert own_client.consume("orders") == ["before Herald"]


def test_scaling_the_stateful_set_restarts_nothing(cluster, namespace, client):
    before = cluster.pod_uids()
    namespace.kubectl("scale", "statefulset/kafka", "--replicas=2")
    eventually(lambda: cluster.advertised("outside")[1], timeout=360)
    cluster.wait()
    assert_reaches_every_broker(client, cluster.advertised("outside"))
    assert not cluster.replaced_since(before)


def test_herald_never_writes_to_the_stateful_set(namespace, client):
    sets = namespace.get("statefulsets")
    assert [each["metadata"]["name"] for each in sets] == ["kafka"]
    assert "herald" not in {entry["manager"] for entry in sets[0]["metadata"]["managedFields"]}
