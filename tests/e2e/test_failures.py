"""Brokers, the operator and Kubernetes fail under load, and nothing is lost."""

import re
import uuid

import pytest
from harness import (
    assert_reaches_every_broker,
    broker_down,
    eventually,
    helm,
    herald,
    holds,
    kubectl,
    lab,
    under_load,
)
from harness.cluster import crashes, is_ready

SPEC = {
    "controllers": {"replicas": 1},
    "config": {"offsets.topic.num.partitions": 3},
    "listeners": [
        {"name": "nodes", "type": "nodePort", "port": 9093, "insecure": True},
        {"name": "public", "type": "loadBalancer", "port": 9094, "tls": True, "insecure": True},
    ],
}
BROKERS = [f"events-broker-{n}" for n in range(3)]


@pytest.fixture(scope="module")
def unserved(namespace):
    """The names of the Services that the balancer leaves pending."""
    names = set()
    with lab.balancer_controller(namespace, skip=names.__contains__):
        yield names


@pytest.fixture(scope="module")
def client(cluster, unserved):
    client = cluster.apply(SPEC).wait().client("public", ca=cluster.authority())
    client.create_topic("orders")
    return client


@pytest.fixture
def events(cluster, client, unserved):
    unserved.clear()
    return cluster.reset(SPEC).wait()


def delete_and_await(namespace, kind, name):
    """Returns the object as it was, and as Herald made it again."""
    before = namespace.get(kind, name)
    namespace.kubectl("delete", kind, name, "--wait=false")

    def made_again():
        found = namespace.get(kind, name)
        return found and found["metadata"]["uid"] != before["metadata"]["uid"] and found

    return before, eventually(made_again)


def drain(cluster, broker):
    """Evicts a broker as a drain of its node would, and leaves the node's other pods alone."""
    node, selector = cluster.node_of(broker), f"statefulset.kubernetes.io/pod-name={cluster.broker(broker)}"
    try:
        kubectl("drain", node, "--pod-selector", selector, "--delete-emptydir-data", "--timeout=170s")
    finally:
        kubectl("uncordon", node)


def test_a_roll_waits_for_a_broker_that_is_out_of_sync(events, client):
    before = events.pod_uids()
    with under_load(events, client) as seen:
        with broker_down(events, 2):
            eventually(lambda: all(2 not in partition.in_sync for partition in client.metadata().topics["orders"]))
            message = events.ask_for_restart("events-broker-0").wait_for_reason("Progressing", "ReplicasOutOfSync")
            assert set(re.findall(r"orders-(\d+)", message)) == {"0", "1", "2"}
            holds(lambda: events.ready_pods().get("events-broker-0") == before["events-broker-0"], seconds=3)
        events.wait_for_new_pods(before, "events-broker-2", "events-broker-0").wait()
    assert seen.restarted == ["events-broker-2", "events-broker-0"]
    assert seen.most_brokers_down == 1


def test_a_bad_setting_reaches_one_broker_and_mending_it_heals(events, client, namespace):
    setting = "replica.selector.class"  # only brokers load it
    with under_load(events, client) as seen:
        events.patch({"config": {setting: "com.example.Missing"}})
        stuck = eventually(lambda: [name for name, pod in events.pods("broker").items() if crashes(pod)][0], 360)
        events.wait_for_reason("Ready", "NodeNotReady", saying=stuck)
        crashing, bystander = (name for name in BROKERS if name != stuck)

        namespace.exec(crashing, "bash", "-c", "kill 1")
        eventually(lambda: crashes(pod := events.pods()[crashing]) and is_ready(pod))
        for name in (crashing, bystander):
            assert setting not in namespace.exec(name, "cat", "/herald/server.properties")
        events.reset(SPEC).wait()
    assert (seen.restarted.count(crashing), seen.restarted.count(bystander)) == (1, 0)
    assert len(client.metadata().brokers) == 3


def test_the_operator_is_killed_in_the_middle_of_a_roll(events, client):
    before = events.pod_uids()
    with under_load(events, client) as seen:
        events.annotate("restart", uuid.uuid4().hex)
        eventually(lambda: events.replaced_since(before) & set(BROKERS))
        herald.kill()
        events.wait_for_new_pods(before).wait()
    assert sorted(seen.restarted) == sorted(before)
    assert seen.most_brokers_down == 1
    assert any("a restart was asked for" in event["message"] for event in events.events("Restarting"))
    assert any("a quorum of 1" in event["message"] for event in events.events("UnsafeRestart"))


def test_a_deleted_service_and_plan_come_back_the_same(events, client, namespace):
    addresses = events.advertised("nodes")
    with under_load(events, client) as seen:
        before, after = delete_and_await(namespace, "service", "events-nodes-1")
        assert after["spec"]["ports"] == before["spec"]["ports"]
        before, after = delete_and_await(namespace, "configmap", "events-broker-1-plan")
        assert after["data"] == before["data"]
        before, after = delete_and_await(namespace, "secret", "events-broker-1-plan")
        assert after["data"].keys() == before["data"].keys()
        assert_reaches_every_broker(events.wait().client("nodes"), addresses)
    assert not seen.restarted


def test_a_deleted_pod_comes_back_while_the_operator_is_down(events, client, namespace):
    before, addresses = events.pod_uids(), events.advertised("nodes")
    through_nodes = events.client("nodes")
    # On another node, its node port's address would have to wait for the operator.
    other_nodes = set(lab.NODES) - {events.node_of(1)}
    with under_load(events, client) as seen:
        with herald.stopped(), lab.cordoned(*other_nodes):
            namespace.kubectl("delete", "pod", "events-broker-1")
            events.wait_for_new_pods(before, "events-broker-1")
            assert_reaches_every_broker(through_nodes, addresses)
        # Only a running operator brings this back.
        delete_and_await(namespace, "secret", "events-nodes-client")
        events.wait()
    assert seen.restarted == ["events-broker-1"]


@pytest.mark.soak
def test_a_restart_names_the_partitions_that_it_cannot_protect(events, client):
    before = events.pod_uids()
    broker = events.broker(client.create_topic("single", partitions=1, replicas=1)[0].leader)
    client.produce("single", ["kept"])
    with under_load(events, client):
        events.ask_for_restart(broker).wait_for_new_pods(before, broker).wait()
    assert any("single-0" in event["message"] for event in events.events("UnsafeRestart"))
    assert client.consume("single") == ["kept"]


@pytest.mark.soak
def test_a_node_drain_and_a_roll_never_take_two_brokers_down(events, client):
    before = events.pod_uids()
    with under_load(events, client) as seen:
        events.ask_for_restart("events-broker-0")
        drain(events, 1)
        events.wait_for_new_pods(before, "events-broker-0", "events-broker-1").wait()
    assert seen.most_brokers_down == 1


@pytest.mark.soak
def test_a_broker_that_waits_for_its_address_holds_up_no_roll_or_drain(events, client, namespace, unserved):
    before = events.pod_uids()
    unserved.add("events-public-3")
    with under_load(events, client):
        events.scale(4).wait_for_reason("Ready", "ListenerPending", saying="Service/events-public-3")
        eventually(lambda: "events-public-3" in namespace.logs("events-broker-3", "sidecar"))
        events.ask_for_restart("events-broker-0").wait_for_new_pods(before, "events-broker-0")
        drain(events, 1)
        events.wait_for_new_pods(before, "events-broker-1")
        assert 3 not in client.metadata().brokers
        unserved.clear()
        events.wait()
    assert_reaches_every_broker(client, events.advertised("public"))


@pytest.mark.soak
def test_the_operator_is_killed_in_the_middle_of_a_drain(events, client):
    events.scale(4).wait()
    topic = client.create_spread_topic(4)
    client.produce(topic, 8000 * ["x" * 1000], partition=3)
    with under_load(events, client) as seen:
        events.patch({"brokers": {"replicas": 3, "drainBytesPerSecond": 300_000}})
        events.wait_for_reason("Progressing", "Draining", saying="replicas are left")
        herald.kill()
        events.wait()
    assert not set(seen.restarted) & set(BROKERS)
    assert sorted(events.pods("broker")) == BROKERS
    assert all(sorted(partition.replicas) == [0, 1, 2] for partition in client.metadata().topics[topic])
    assert len(client.consume(topic, "%o")) >= 8000
    for kind in ("brokers", "topics"):
        assert "throttled" not in client.tool("configs", "--describe", "--entity-type", kind)


@pytest.mark.soak
def test_the_api_server_restarts(events, client, namespace):
    address = lab.balancer_address()
    with under_load(events, client) as seen:
        lab.restart_apiserver()
        # The operator and the sidecar must both be watching again for this to arrive.
        lab.set_balancer(namespace, "events-public-2", {"ip": address})
        events.wait_for_address("public", 2, f"{address}:9094")
    assert seen.restarted == ["events-broker-2"]


@pytest.mark.soak
def test_a_controller_that_lost_its_volume_rejoins_as_a_new_voter(events, client, namespace):
    events.patch({"controllers": {"replicas": 3}}).wait()
    before, cluster_id, (_, voters) = events.pod_uids(), events.status()["clusterId"], client.quorum()
    with under_load(events, client) as seen:
        # The founder is the one that could form a second quorum.
        namespace.kubectl("delete", "pvc", "data-events-controller-0", "--wait=false")
        namespace.kubectl("delete", "pod", "events-controller-0")
        events.wait_for_new_pods(before, "events-controller-0")
        eventually(lambda: client.quorum()[1][9000] != voters[9000], interval=2)
        events.wait()
    after = client.quorum()[1]
    assert after == voters | {9000: after[9000]}
    assert events.status()["clusterId"] == cluster_id
    assert set(seen.restarted) == {"events-controller-0"}
    assert_reaches_every_broker(client, events.advertised("public"))


@pytest.mark.soak
def test_herald_is_upgraded_and_uninstalled_with_no_restart(events, client, namespace):
    image, addresses = lab.herald_image("upgraded"), events.advertised("public")

    def sidecar_image():
        return namespace.get("statefulset", "events-broker")["spec"]["template"]["spec"]["containers"][1]["image"]

    with under_load(events, client) as seen:
        try:
            lab.deploy("--set-string", "image.tag=upgraded")
            eventually(lambda: sidecar_image() == image)
            assert_reaches_every_broker(client, events.wait().advertised("public"))
            helm("uninstall", "herald", "--namespace", herald.SYSTEM.name, "--wait")
            eventually(lambda: not herald.pods())
            assert_reaches_every_broker(client, addresses)
        finally:
            lab.deploy()
        eventually(lambda: sidecar_image() != image)
        events.wait()
    assert not seen.restarted


def test_a_cluster_created_again_has_its_data_addresses_and_trust(events, client):
    def identity():
        node_ports = {n: address.rpartition(":")[2] for n, address in events.advertised("nodes").items()}
        public = events.bootstrap("public"), events.advertised("public")
        return events.status()["clusterId"], events.authority(), public, node_ports

    client.produce("orders", ["from the first life"])
    before, messages = identity(), client.consume("orders")
    events.delete()
    events.apply(SPEC).wait()
    assert identity() == before
    assert sorted(client.consume("orders")) == sorted(messages)
    assert_reaches_every_broker(client, events.advertised("public"))
