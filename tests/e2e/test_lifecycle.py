"""Each Kafka version, other installations of Herald, and the loss of what a cluster stores."""

import json

import pytest
from harness import Cluster, Namespace, assert_reaches_every_broker, eventually, helm, herald, inside, lab, watching
from harness.cluster import crashes

pytestmark = pytest.mark.soak

APPS = {"name": "apps", "type": "internal", "port": 9092}
NODES = {"name": "nodes", "type": "nodePort", "port": 9093, "tls": True, "insecure": True}
ONE_NODE = {
    "controllers": {"replicas": 1, "combined": True},
    "brokers": {"replicas": 1},
    "listeners": [APPS, NODES],
}


@pytest.fixture
def create(namespace):
    clusters = []

    def create(name, spec):
        clusters.append(Cluster(namespace, name))
        return clusters[-1].apply(spec).wait()

    yield create
    for cluster in clusters:
        namespace.kubectl("delete", "kafkacluster", cluster.name, "--wait=false", "--ignore-not-found")


def client_of(cluster):
    return cluster.client("nodes", ca=cluster.authority())


def kept(cluster):
    """The names of its Services, Secrets and volume claims."""
    labels = f"kafka.herald.dev/cluster={cluster.name}"
    found = (cluster.namespace.get(kind, labels=labels) for kind in ("services", "secrets", "pvc"))
    return {item["metadata"]["name"] for items in found for item in items}


@pytest.mark.parametrize("version", ["4.0.2", "4.1.2", "4.4.0"])
def test_a_version_scales_both_ways_and_restarts(create, version):
    spec = ONE_NODE | {"image": lab.kafka_image(version), "controllers": {"replicas": 1}}
    cluster = create("v" + version.replace(".", ""), spec)
    assert cluster.status()["metadataVersion"].startswith(version[:3] + "-")
    cluster.patch({"brokers": {"replicas": 2}, "controllers": {"replicas": 2}}).wait()
    client = client_of(cluster)
    assert set(client.quorum()[1]) == {9000, 9001}
    client.tool("topics", "--create", "--topic", "moved", "--replica-assignment", "1")
    client.produce("moved", ["kept"])

    cluster.patch({"brokers": {"replicas": 1}, "controllers": {"replicas": 1}}).wait()
    before = cluster.pod_uids()
    cluster.ask_for_restart(cluster.broker(0)).wait_for_new_pods(before, cluster.broker(0)).wait()
    client = client_of(cluster)
    assert client.metadata().topics["moved"][0].replicas == [0]
    assert client.consume("moved") == ["kept"]


def test_a_stopped_broker_that_is_given_a_replica_comes_back_and_is_drained_again(create, namespace):
    # Before 4.3 there is no cordon to keep the replica off.
    cluster = create("late", ONE_NODE | {"image": lab.kafka_image("4.2.1"), "brokers": {"replicas": 2}})
    client = cluster.scale(3).wait().client("apps", inside)
    pod = cluster.broker(2)
    namespace.patch("pod", pod, {"metadata": {"finalizers": ["example.com/hold"]}})
    try:
        cluster.scale(2).wait_for_reason("Progressing", "Stopping", saying="broker 2")
        eventually(lambda: 2 not in client.metadata().brokers)
        client.tool("topics", "--create", "--topic", "late", "--replica-assignment", "0:2")
        eventually(lambda: namespace.get("statefulset", "late-broker")["spec"]["replicas"] == 3)
    finally:
        namespace.patch("pod", pod, {"metadata": {"finalizers": None}})
    client.produce("late", ["kept"])
    cluster.wait()
    assert sorted(cluster.pods()) == [cluster.broker(0), cluster.broker(1)]
    assert sorted(client.metadata().topics["late"][0].in_sync) == [0, 1]
    assert client.consume("late") == ["kept"]


def test_a_killed_broker_restarts_while_the_api_server_is_down(create):
    cluster = create("alone", ONE_NODE)
    client, pod = client_of(cluster), cluster.pods()[cluster.broker(0)]
    client.produce("orders", ["before"])
    with lab.apiserver_stopped():
        lab.kill_container(pod, "kafka")
        eventually(lambda: client.produce("orders", ["after"]) or True)
        assert set(client.consume("orders")) == {"before", "after"}
    eventually(lambda: crashes(cluster.pods()[cluster.broker(0)]) == 1)
    assert cluster.wait().pod_uids() == {cluster.broker(0): pod["metadata"]["uid"]}


def test_volumes_without_their_identity_hold_the_cluster_until_it_is_given_back(create, namespace):
    cluster = create("nameless", ONE_NODE | {"deletionPolicy": "Delete"})
    client_of(cluster).produce("orders", ["kept"])
    cluster_id = cluster.status()["clusterId"]
    cluster.delete()
    eventually(lambda: kept(cluster) == {"nameless-identity", "data-nameless-broker-0"})

    namespace.kubectl("delete", "secret", "nameless-identity")
    cluster.apply(ONE_NODE).wait_for_reason("Accepted", "Held", saying="Secret/nameless-identity")
    assert not cluster.pods()
    namespace.put_secret("nameless-identity", {"cluster-id": cluster_id})
    namespace.kubectl("label", "secret", "nameless-identity", "kafka.herald.dev/cluster=nameless")
    assert client_of(cluster.wait()).consume("orders") == ["kept"]


def test_a_cluster_whose_volumes_were_deleted_starts_empty(create, namespace):
    cluster = create("again", ONE_NODE)
    client_of(cluster).produce("orders", ["gone"])
    cluster.delete()
    namespace.kubectl("delete", "pvc", "data-again-broker-0")
    assert "orders" not in client_of(cluster.apply(ONE_NODE).wait()).metadata().topics


def test_lost_authorities_are_replaced_without_breaking_trust(create, namespace):
    cluster = create("keyless", ONE_NODE)
    client = client_of(cluster)
    # On another node the broker would need a new certificate, which only the new authority can sign.
    with lab.cordoned(*set(lab.NODES) - {cluster.node_of(0)}), watching(cluster) as seen:
        namespace.kubectl("delete", "secret", "keyless-authorities")
        cluster.wait_for_reason("CredentialsValid", "Refused", saying="was lost")
        eventually(lambda: len(seen.restarted) == 3, timeout=360)
        cluster.wait()
    assert client.ca in cluster.authority()
    assert_reaches_every_broker(client, cluster.advertised("nodes"))


def test_an_installation_for_one_namespace_and_another_domain(create, namespace):
    elsewhere = Cluster(Namespace("default"), "unwatched")
    try:
        lab.deploy("--set", "clusterDomain=lab.internal", "--set-json", f"namespaces={json.dumps([namespace.name])}")
        eventually(lambda: len(herald.pods()) == 2)
        helm("test", "herald", "--namespace", herald.SYSTEM.name)
        elsewhere.apply(ONE_NODE)
        cluster = create("domain", ONE_NODE)
        address = f"domain-broker-0.domain-broker.{namespace.name}.svc.lab.internal:9092"
        assert_reaches_every_broker(cluster.client("apps", inside), {0: address})
        assert not elsewhere.status()
    finally:
        elsewhere.namespace.kubectl("delete", "kafkacluster", "unwatched", "--ignore-not-found")
        lab.deploy()
