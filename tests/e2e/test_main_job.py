"""A KafkaCluster becomes real Kafka that clients reach, through the four basic listener types."""

import dataclasses

import pytest
from harness import (
    Cluster,
    assert_reaches_every_broker,
    broker_down,
    eventually,
    forwarded,
    holds,
    inside,
    lab,
    outside,
    watching,
)
from harness.cli import forward
from harness.first_hour import Newcomer

APPS = {"name": "apps", "type": "internal", "port": 9092}
NODES = {"name": "nodes", "type": "nodePort", "port": 9093, "insecure": True}
PUBLIC = {"name": "public", "type": "loadBalancer", "port": 9094, "insecure": True}
LAPTOP = {"name": "laptop", "type": "localhost", "port": 9095, "basePort": 19092}
SPEC = {
    "controllers": {"replicas": 1},
    "config": {"offsets.topic.num.partitions": 3},
    "listeners": [APPS, NODES, PUBLIC, LAPTOP],
}
HOSTS = {"apps": inside, "nodes": outside, "public": outside, "laptop": outside}
LATE_SERVICE = "events-public-1"


def true_addresses(cluster, listener, brokers=3):
    """Worked out from what Kubernetes assigned, without Herald's status."""
    namespace = cluster.namespace

    def address(n):
        if listener == "apps":
            return f"events-broker-{n}.events-broker.{namespace.name}.svc.cluster.local:9092"
        if listener == "nodes":
            port = namespace.get("service", f"events-nodes-{n}")["spec"]["ports"][0]["nodePort"]
            return f"{lab.node_address(cluster.node_of(n))}:{port}"
        if listener == "public":
            return f"{lab.balancer_of(namespace, f'events-public-{n}')}:9094"
        return f"localhost:{19092 + n}"

    return {n: address(n) for n in range(brokers)}


def client_of(cluster, listener):
    return cluster.client(listener, HOSTS[listener])


@pytest.fixture(scope="module")
def created(cluster, namespace):
    """The cluster, one of whose balancers gets no address."""
    with lab.balancer_controller(namespace, skip=lambda name: name == LATE_SERVICE):
        yield cluster.apply(SPEC)


@pytest.fixture(scope="module")
def addressed(created, namespace):
    if not eventually(lambda: namespace.get("service", LATE_SERVICE))["status"]["loadBalancer"]:
        lab.assign_balancer(namespace, LATE_SERVICE)
    return created.wait()


@pytest.fixture
def events(addressed):
    """The cluster with all its addresses, at rest."""
    return addressed.reset(SPEC).wait()


@pytest.fixture(scope="module")
def topic(addressed):
    return client_of(addressed, "apps").create_spread_topic(3)


@pytest.mark.usefixtures("created")  # which meanwhile sits out its wait for addresses
def test_an_empty_spec_serves_kafkas_tools_in_a_broker(namespace):
    minimal = Cluster(namespace, "minimal")
    namespace.apply({"apiVersion": "kafka.herald.dev/v1", "kind": "KafkaCluster", "metadata": {"name": "minimal"}})
    try:
        minimal.wait()
        assert (len(minimal.ready_pods("broker")), len(minimal.ready_pods("controller"))) == (3, 3)
        assert set(minimal.client("apps", inside).quorum()[1]) == {9000, 9001, 9002}
        in_broker = ("kubectl", "--namespace", namespace.name, "exec", "--stdin", "minimal-broker-0", "-c=kafka", "--")
        Newcomer(in_broker, "localhost:9092", "/opt/kafka/bin/").spends_the_first_hour()
    finally:
        namespace.kubectl("delete", "kafkacluster", "minimal", "--wait=false")


def test_a_pending_balancer_blocks_nothing_else_and_then_takes_one_roll(created, namespace):
    created.wait_for_reason("Ready", "ListenerPending", saying=f"Service/{LATE_SERVICE}")
    eventually(lambda: len(created.ready_pods("broker")) == 3)
    public = created.listener("public")
    assert "bootstrapServers" not in public
    assert public["brokers"][1]["state"] == "Pending"
    assert LATE_SERVICE in public["brokers"][1]["message"]
    assert_reaches_every_broker(client_of(created, "nodes"), true_addresses(created, "nodes"))

    with watching(created) as seen:
        lab.assign_balancer(namespace, LATE_SERVICE)
        created.wait()
    assert sorted(seen.restarted) == [created.broker(n) for n in range(3)]
    assert seen.most_brokers_down == 1
    assert client_of(created, "public").metadata().brokers == true_addresses(created, "public")


@pytest.mark.parametrize("listener", ["apps", "nodes", "public"])
def test_the_bootstrap_and_each_broker_lead_to_every_broker(events, topic, listener):
    addresses = true_addresses(events, listener)
    assert events.advertised(listener) == addresses
    assert {broker["state"] for broker in events.listener(listener)["brokers"]} == {"Advertised"}
    client = client_of(events, listener)
    for start in (client.bootstrap, *addresses.values()):
        assert_reaches_every_broker(dataclasses.replace(client, bootstrap=start), addresses, topic)


def test_forwarded_ports_reach_brokers_that_all_listen_on_9092(events, topic):
    addresses = true_addresses(events, "laptop")
    assert events.advertised("laptop") == addresses
    client = client_of(events, "laptop")
    with forwarded(events, "laptop", addresses):
        for start in (client.bootstrap, *addresses.values()):
            assert_reaches_every_broker(dataclasses.replace(client, bootstrap=start), addresses, topic)
        client.tool("console-producer", "--topic", topic, input="from the laptop\n")
        in_cluster = client_of(events, "apps")
        assert in_cluster.bootstrap.endswith(":9092")
        assert "from the laptop" in in_cluster.consume(topic)


def test_herald_forward_reaches_every_broker_and_delivers_a_clients_last_bytes(events, topic):
    with forward(events, events.name, "--listener", "apps") as client:
        assert_reaches_every_broker(client, client.metadata().brokers, topic)
        client.create_topic("unacknowledged", partitions=1)
        # kcat hangs up as soon as it has written these, with most of them still on their way.
        client.kcat("-P", "-t", "unacknowledged", "-Xacks=0", input=("x" * 999 + "\n") * 10_000)
        eventually(lambda: len(client.consume("unacknowledged", "%o")) == 10_000, timeout=60)


def test_a_localhost_listener_is_closed_to_the_network(events):
    pod_ip = events.pods()[events.broker(0)]["status"]["podIP"]
    assert inside.run("bash", "-c", f": </dev/tcp/{pod_ip}/9092", check=False).returncode == 0
    assert "refused" in inside.run("bash", "-c", f": </dev/tcp/{pod_ip}/9095", check=False).stderr


def test_brokers_spread_over_zones_and_take_their_rack_from_them(events):
    nodes = [events.node_of(n) for n in range(3)]
    assert sorted(nodes) == list(lab.NODES)
    versions = client_of(events, "apps").tool("broker-api-versions")
    for n, node in enumerate(nodes):
        assert f"(id: {n} rack: zone{node[-1]}" in versions


def test_a_newcomers_first_hour_from_outside(events):
    Newcomer(outside.prefix, events.bootstrap("public")).spends_the_first_hour()


def test_every_bootstrap_works_with_one_broker_down(events, topic):
    clients = {listener: client_of(events, listener) for listener in HOSTS}
    survivors = {listener: {n: true_addresses(events, listener)[n] for n in (1, 2)} for listener in HOSTS}
    with broker_down(events, 0), forwarded(events, "laptop", (1, 2)):
        events.wait(Ready=False)
        for listener, client in clients.items():
            assert_reaches_every_broker(client, survivors[listener], topic)
            assert events.listener(listener)["bootstrapServers"]
    events.wait()


def test_a_moved_broker_advertises_its_new_node(events, namespace):
    before, old_node = events.pod_uids(), events.node_of(1)
    port = events.advertised("nodes")[1].split(":")[1]
    with watching(events) as seen:
        with lab.cordoned(old_node):
            namespace.kubectl("delete", "pod", events.broker(1))
            events.wait_for_new_pods(before, events.broker(1))
        assert events.node_of(1) != old_node
        events.wait_for_address("nodes", 1, f"{lab.node_address(events.node_of(1))}:{port}")
    assert seen.restarted == [events.broker(1)]
    assert_reaches_every_broker(client_of(events, "nodes"), true_addresses(events, "nodes"))


def listeners(*items):
    return {"listeners": list(items)}


BAD_SPECS = {
    "clashing names": (
        ("bad", listeners(APPS, APPS | {"port": 9093})),
        ("spec.listeners", "two listeners are named apps", "give each its own name"),
    ),
    "clashing ports": (
        ("bad", listeners(APPS, APPS | {"name": "more"})),
        ("spec.listeners", "two listeners use port 9092", "give each its own port"),
    ),
    "an owned key": (
        ("bad", {"config": {"advertised.listeners": "APPS://kafka.example.com:9092"}}),
        ("spec.config[advertised.listeners]", "Herald derives this setting", "remove it"),
    ),
    "a long name": (
        ("n" * 42, {}),
        ("metadata.name", "would pass 63 characters", "use a name of at most 41"),
    ),
    "a long Service name": (
        ("n" * 41, listeners(APPS | {"name": "l" * 12})),
        ("spec.listeners", "would pass 63 characters", "shorten the name"),
    ),
    "a port out of range": (
        ("bad", listeners(LAPTOP | {"basePort": 65534})),
        ("spec.listeners", "basePort + broker id would pass 65535", "lower its basePort"),
    ),
    "an open door": (
        ("bad", listeners(NODES | {"insecure": False})),
        ("spec.listeners[0]", "can be reached from outside the cluster", "insecure: true"),
    ),
}


@pytest.mark.parametrize("case", BAD_SPECS)
def test_a_bad_spec_is_refused_with_field_cause_and_remedy(namespace, case):
    (name, spec), field_cause_and_remedy = BAD_SPECS[case]
    result = namespace.apply(Cluster(namespace, name).manifest(spec), check=False)
    try:
        assert result.returncode != 0
        for text in field_cause_and_remedy:
            assert text in result.stderr
    finally:
        if result.returncode == 0:
            namespace.kubectl("delete", "kafkacluster", name, "--wait=false")


def test_a_missing_secret_goes_to_a_condition_and_changes_nothing(events):
    secure = {"name": "secure", "type": "internal", "port": 9096, "tls": True, "certificate": {"secretName": "absent"}}
    with watching(events) as seen:
        events.patch(listeners(*SPEC["listeners"], secure))
        message = events.wait_for_reason("CredentialsValid", "Refused", saying="Secret/absent")
        assert "does not exist" in message and "create it" in message
        assert client_of(events, "public").metadata().brokers == true_addresses(events, "public")
        events.reset(SPEC).wait()
    assert not seen.restarted


def test_someone_elses_service_is_not_taken_over(events, namespace):
    namespace.kubectl("create", "service", "clusterip", "events-more-0", "--tcp=80")
    theirs = namespace.get("service", "events-more-0")
    with watching(events) as seen:
        events.patch(listeners(*SPEC["listeners"], NODES | {"name": "more", "port": 9096}))
        events.wait_for_reason("Accepted", "WriteRefused", saying="events-more-0")
        events.reset(SPEC).wait()
    assert not seen.restarted
    assert namespace.get("service", "events-more-0") == theirs


def test_lowering_replicas_is_held_while_topics_need_the_brokers(events):
    client = client_of(events, "nodes")
    client.create_topic("accounts", partitions=1, replicas=3)
    before = events.ready_pods()
    events.scale(2).wait_for_reason("Progressing", "ScaleDownHeld", saying="topic accounts")
    holds(lambda: events.ready_pods() == before, seconds=3)
    assert sorted(client.metadata().topics["accounts"][0].in_sync) == [0, 1, 2]
    events.scale(3).wait()
    assert events.ready_pods() == before


def test_scaling_up_adds_brokers_to_every_listener_and_restarts_none(events):
    before = {listener: events.advertised(listener) for listener in HOSTS}
    with watching(events) as seen:
        events.scale(5).wait()
    assert not seen.restarted
    assert (events.status()["replicas"], events.status()["readyBrokers"]) == (5, 5)
    topic = client_of(events, "apps").create_spread_topic(5)
    with forwarded(events, "laptop", range(5)):
        for listener in HOSTS:
            addresses = true_addresses(events, listener, brokers=5)
            assert events.advertised(listener) == addresses
            assert before[listener].items() <= addresses.items()
            assert_reaches_every_broker(client_of(events, listener), addresses, topic)
