"""Addresses, sizes and listeners change under load. Nothing is lost, and only what must restart does."""

import pytest
from harness import Client, assert_reaches_every_broker, eventually, holds, lab, under_load

NODES = {"name": "nodes", "type": "nodePort", "port": 9093, "insecure": True}
PUBLIC = {"name": "public", "type": "loadBalancer", "port": 9094, "insecure": True}
SPEC = {
    "controllers": {"replicas": 1},
    "config": {"num.partitions": 3, "offsets.topic.num.partitions": 3},
    "listeners": [NODES, PUBLIC],
}
BROKERS = [f"events-broker-{n}" for n in range(3)]


@pytest.fixture(scope="module")
def created(cluster, balancers):
    cluster.apply(SPEC).wait().client("nodes").create_topic("orders")
    return cluster


@pytest.fixture
def events(created):
    return created.reset(SPEC).wait()


def entry_services(namespace, listener):
    found = namespace.get("services", labels=f"kafka.herald.dev/listener={listener}")
    return {service["metadata"]["name"].rpartition("-")[2] for service in found}


def assert_nothing_is_throttled_or_cordoned(client):
    for kind in ("brokers", "topics"):
        settings = client.tool("configs", "--describe", "--entity-type", kind)
        assert "throttled" not in settings
        assert "cordoned.log.dirs=*" not in settings


def test_a_new_balancer_address_restarts_that_broker_alone(events, namespace):
    address = lab.balancer_address()
    wanted = events.advertised("public") | {1: f"{address}:9094"}
    client = events.client("public")
    with under_load(events, client) as seen:
        lab.set_balancer(namespace, "events-public-1", {"ip": address})
        events.wait_for_address("public", 1, wanted[1])
    assert seen.restarted == ["events-broker-1"]
    assert any("broker 1: its address" in event["message"] for event in events.events("Restarting"))
    assert all(partition.leader == partition.replicas[0] for partition in client.metadata().topics["orders"])
    assert_reaches_every_broker(client, wanted)


def test_a_new_bootstrap_address_restarts_none(events, namespace):
    address = lab.balancer_address()
    with under_load(events, events.client("public")) as seen:
        lab.set_balancer(namespace, "events-public-bootstrap", {"ip": address})
        eventually(lambda: events.bootstrap("public") == f"{address}:9094")
        eventually(lambda: namespace.secret("events-public-client")["bootstrap.servers"] == f"{address}:9094")
        assert_reaches_every_broker(events.wait().client("public"), events.advertised("public"))
    assert not seen.restarted


def test_a_blank_balancer_status_restarts_none(events, namespace):
    address, before = lab.balancer_of(namespace, "events-public-2"), events.advertised("public")
    client = events.client("nodes")
    with under_load(events, client) as seen:
        lab.set_balancer(namespace, "events-public-2")
        try:
            eventually(lambda: "keeping the last address" in events.listener("public")["brokers"][2]["message"])
            holds(lambda: events.advertised("public") == before, seconds=30, interval=1)
        finally:
            lab.set_balancer(namespace, "events-public-2", {"ip": address})
        eventually(lambda: "message" not in events.listener("public")["brokers"][2])
        events.wait()
    assert not seen.restarted


def test_an_address_that_changes_back_during_a_pause_restarts_none(events, namespace):
    old, new = lab.balancer_of(namespace, "events-public-0"), lab.balancer_address()

    def broker():
        return events.listener("public")["brokers"][0]

    with under_load(events, events.client("nodes")) as seen:
        try:
            events.annotate("pause", "true").wait_for_reason("Progressing", "Paused")
            lab.set_balancer(namespace, "events-public-0", {"ip": new})
            eventually(lambda: broker()["state"] == "RestartRequired")
            assert (broker()["address"], broker()["advertised"]) == (f"{new}:9094", f"{old}:9094")
            events.wait(Ready=False)
        finally:
            lab.set_balancer(namespace, "events-public-0", {"ip": old})
            try:
                eventually(lambda: broker()["state"] == "Advertised", timeout=60)
            finally:
                events.annotate("pause", None)
        events.wait_for_reason("Progressing", "UpToDate")
    assert not seen.restarted


def test_a_new_node_address_restarts_only_its_brokers(events):
    # Node 1 carries the balancers' traffic.
    node = max(events.node_of(n) for n in range(3))
    before = events.advertised("nodes")
    moved = [n for n in before if events.node_of(n) == node]
    client = events.client("public")
    # A restart must not hide the change by moving the broker to another node.
    with lab.cordoned(*set(lab.NODES) - {node}), under_load(events, client) as seen:
        with lab.node_addresses(node, ExternalIP=lab.spare_address(node)):
            wanted = before | {n: before[n].replace(lab.node_address(node), lab.spare_address(node)) for n in moved}
            for n in moved:
                events.wait_for_address("nodes", n, wanted[n])
            assert_reaches_every_broker(events.client("nodes"), wanted)
        for n in moved:
            events.wait_for_address("nodes", n, before[n])
    assert sorted(seen.restarted) == sorted(2 * [events.broker(n) for n in moved])


def test_three_brokers_to_five_and_back_while_topics_are_created(events, namespace):
    client = events.client("public")
    messages = [f"message {n}" for n in range(200)]
    late_topics = []

    def create_topics_until_three_remain():
        if len(late_topics) < 15:
            late_topics.append(f"late-{len(late_topics)}")
            client.produce(late_topics[-1], ["kept"])  # Kafka creates it on first use
        return events.status()["replicas"] == 3

    with under_load(events, client) as seen:
        events.scale(5).wait()
        topic = client.create_spread_topic(5)
        for partition in range(5):
            client.produce(topic, messages, partition)
        events.scale(3)
        eventually(create_topics_until_three_remain, timeout=360, interval=1)
        events.wait()

    assert not set(seen.restarted) & set(BROKERS)
    assert sorted(events.pods("broker")) == BROKERS
    metadata = client.metadata()
    assert metadata.brokers == events.advertised("public")
    for name, partitions in metadata.topics.items():
        assert all(sorted(partition.replicas) == [0, 1, 2] for partition in partitions), name
    assert sorted(client.consume(topic)) == sorted(5 * messages)
    assert all("kept" in client.consume(name) for name in late_topics)
    assert_nothing_is_throttled_or_cordoned(client)
    assert any("broker 4" in event["message"] for event in events.events("Unregistering"))
    eventually(lambda: entry_services(namespace, "public") == {"bootstrap", "0", "1", "2"})
    assert namespace.get("pvc", "data-events-broker-4")


@pytest.mark.parametrize("sizes", [(3, 1), pytest.param((3, 5, 3, 1), marks=pytest.mark.soak)], ids=str)
def test_controllers_scale_with_no_restart(events, sizes):
    client = events.client("public")
    with under_load(events, client) as seen:
        for size in sizes:
            events.patch({"controllers": {"replicas": size}}).wait()
            assert set(client.quorum()[1]) == set(range(9000, 9000 + size))
            eventually(lambda size=size: len(events.pods("controller")) == size)
        client.create_topic(f"after-{len(sizes)}-sizes")
    assert not seen.restarted


def test_a_change_that_would_cut_clients_off_is_refused(events, namespace):
    change = {"spec": {"listeners": [NODES, PUBLIC | {"tls": True}]}}
    result = namespace.patch("kafkacluster", "events", change, "--dry-run=server", check=False)
    assert result.returncode != 0
    assert "would cut off its clients" in result.stderr
    assert "add a listener with a new name and port" in result.stderr


@pytest.mark.soak
def test_a_listener_is_added_and_removed_in_the_safe_order(events, namespace):
    client = events.client("public")
    with under_load(events, client) as seen:
        events.patch({"listeners": [NODES, PUBLIC, PUBLIC | {"name": "more", "port": 9095}]})
        bootstrap = eventually(lambda: events.listener("more")["bootstrapServers"], timeout=360)
        assert all(events.advertised("more").values()), "it was published before every broker had it"
        assert_reaches_every_broker(Client(bootstrap), events.wait().advertised("more"))

        before = events.pod_uids("broker")
        events.reset(SPEC)
        eventually(lambda: "bootstrap" not in entry_services(namespace, "more"))
        assert entry_services(namespace, "more") == {"0", "1", "2"}, "brokers still hand these out"
        events.wait_for_new_pods(before).wait()
        eventually(lambda: not entry_services(namespace, "more"))
    assert sorted(seen.restarted) == sorted(2 * BROKERS)
    assert seen.most_brokers_down == 1
    assert not namespace.get("secret", "events-more-client")


@pytest.mark.soak
def test_raising_replicas_again_cancels_a_drain(events):
    client = events.client("public")
    topic = events.scale(4).wait().client("public").create_spread_topic(4)
    client.produce(topic, 8000 * ["x" * 1000], partition=3)
    with under_load(events, client) as seen:
        events.patch({"brokers": {"replicas": 3, "drainBytesPerSecond": 20_000}})
        events.wait_for_reason("Progressing", "Draining", saying="replicas are left")
        assert events.status()["drain"]["brokers"] == [3]
        assert "replication.throttled.rate=20000" in client.tool("configs", "--describe", "--entity-type", "brokers")
        events.scale(4).wait()
    assert not seen.restarted
    assert sorted(client.metadata().topics[topic][3].replicas) == [0, 1, 3]
    assert_nothing_is_throttled_or_cordoned(client)
    assert_reaches_every_broker(client, events.advertised("public"))
