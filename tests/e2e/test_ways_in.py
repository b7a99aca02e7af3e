"""The remaining listener types, taken from deploy/examples and put on one cluster."""

import datetime
import json
import re
import time

import pytest
from harness import (
    assert_reaches_every_broker,
    eventually,
    examples,
    herald,
    holds,
    inside,
    kubectl,
    lab,
    under_load,
    watching,
)

PASSWORD = "lab only"
SHARED_IP = "10.80.0.200"
NODE_ANNOTATION = "example.com/public-address"
DNS_ANNOTATION = "external-dns.alpha.kubernetes.io/hostname"
TRACKING = {"labels": {"app.kubernetes.io/instance": "tracked"}, "annotations": {"example.com/tracking-id": "tracked"}}

INGRESS = examples.listener("ingress") | {"name": "ingress", "port": 9096, "advertisedHost": "b{id}.in.example.com"}
INGRESS["bootstrap"]["host"] = "bootstrap.in.example.com"
SNI = examples.listener("tlsRoute") | {"name": "sni", "port": 9097}
THROUGH_TRAEFIK = [INGRESS, SNI, examples.listener("tcpRoute") | {"name": "ports", "port": 9098}]
DIRECT = [
    examples.listener("clusterIP"),
    examples.listener("hostPort") | {"name": "host"},
    examples.listener("shared-ip") | {"name": "shared", "port": 9095, "sharedIP": SHARED_IP},
    examples.listener("nodePort") | {"name": "nodes", "port": 9099, "nodeAddress": {"annotation": NODE_ANNOTATION}},
    {"name": "six", "type": "loadBalancer", "port": 9110, "insecure": True, "ipFamilies": ["IPv6"]},
    # No balancer serves this one, and its names do not resolve.
    {
        "name": "named",
        "type": "loadBalancer",
        "port": 9111,
        "insecure": True,
        "advertisedHost": "b{id}.named.example.com",
        "annotations": {DNS_ANNOTATION: "b{id}.named.example.com"},
        "className": "example.com/balancer",
        "sourceRanges": ["10.77.0.0/24"],
        "trafficPolicy": "Local",
        "allocateNodePorts": False,
        "maxConnections": 50,
        "bootstrap": {"enabled": False},
        "brokers": [{"id": 1, "advertisedHost": "odd.named.example.com", "advertisedPort": 443}],
    },
]


def true_address(cluster, listener, n):
    namespace = cluster.namespace
    return {
        "mesh": lambda: f"events-mesh-{n}.{namespace.name}.svc.cluster.local:9093",
        "host": lambda: f"{lab.node_address(cluster.node_of(n))}:9094",
        "shared": lambda: f"{SHARED_IP}:{9100 + n}",
        "nodes": lambda: f"{lab.spare_address(cluster.node_of(n))}:{30001 + n}",
        "six": lambda: f"[{lab.balancer_of(namespace, f'events-six-{n}')}]:9110",
        "ingress": lambda: f"b{n}.in.example.com:443",
        "sni": lambda: f"b{n}.kafka.example.com:8443",
        "ports": lambda: f"{lab.GATEWAY_ADDRESS}:{29091 + n}",
    }[listener]()


def client_of(cluster, listener):
    if listener == "mesh":
        return cluster.client(listener, inside)
    if listener == "six":
        return cluster.client(listener)
    return cluster.client(listener, ca=cluster.authority(), user="app", password=PASSWORD)


def reachable(cluster, listener):
    return {broker["reachable"] for broker in cluster.listener(listener)["brokers"]}


@pytest.fixture(scope="module")
def no_gateway(namespace):
    """Why there is no gateway, or else nothing. The other listeners are tested either way."""
    try:
        lab.start_gateway()
    except pytest.skip.Exception as skipped:
        return skipped.msg
    (tls,), (tcp,) = examples.read("tlsRoute")[1], examples.read("tcpRoute")[1]
    tls["spec"]["listeners"][0]["port"] = 8443  # unlike an Ingress's, this port must be read from the Gateway
    namespace.apply(tls, tcp)
    return ""


@pytest.fixture(scope="module")
def listeners(no_gateway):
    return DIRECT if no_gateway else DIRECT + THROUGH_TRAEFIK


@pytest.fixture(scope="module")
def network(namespace):
    names = [f"{host}.{zone}.example.com" for host in ("bootstrap", "b0", "b1", "b2") for zone in ("kafka", "in")]
    for node in lab.NODES:
        kubectl("annotate", "--overwrite", "node", node, f"{NODE_ANNOTATION}={lab.spare_address(node)}")
    with (
        lab.public_names(dict.fromkeys(names, lab.GATEWAY_ADDRESS)),
        lab.balancer_controller(namespace, skip=lambda name: name.startswith("events-named-")),
    ):
        yield
    kubectl("annotate", "node", *lab.NODES, f"{NODE_ANNOTATION}-")


@pytest.fixture(scope="module")
def created(cluster, namespace, network, listeners):
    namespace.enforce("privileged")
    namespace.put_secret("app-login", {"password": PASSWORD})
    spec = examples.read("hostPort")[0] | {"controllers": {"replicas": 1}, "listeners": listeners}
    manifest = cluster.manifest(spec | {"config": {"offsets.topic.num.partitions": 3}})
    manifest["metadata"] |= TRACKING
    namespace.apply(manifest)
    return cluster.wait()


@pytest.fixture
def events(created, listeners):
    return created.patch({"listeners": listeners}).wait()


@pytest.fixture(scope="module", params=[2, 3], ids="{} brokers".format)
def sized(request, created):
    """The number of brokers, a topic that each of them leads, and what restarted on the way there."""
    with watching(created) as seen:
        created.scale(request.param).wait()
    return request.param, client_of(created, "mesh").create_spread_topic(request.param), seen.restarted


@pytest.mark.parametrize("listener", ["mesh", "host", "shared", "nodes", "six", "ingress", "sni", "ports"])
def test_clients_reach_every_broker_before_and_after_a_scale_up(created, no_gateway, sized, listener):
    if no_gateway and listener in (item["name"] for item in THROUGH_TRAEFIK):
        pytest.skip(no_gateway)
    brokers, topic, restarted = sized
    addresses = {n: true_address(created, listener, n) for n in range(brokers)}
    assert created.advertised(listener) == addresses
    client = client_of(created, listener)
    assert_reaches_every_broker(client, addresses, topic)
    if brokers == 3:  # Java asks each partition's leader
        assert len(client.tool("get-offsets", "--topic", topic).split()) == brokers
    assert not restarted


def test_a_listeners_options_reach_its_services_and_kafka(events, namespace):
    service = namespace.get("service", "events-named-0")
    assert service["metadata"]["annotations"][DNS_ANNOTATION] == "b0.named.example.com"
    options = {
        "loadBalancerClass": "example.com/balancer",
        "loadBalancerSourceRanges": ["10.77.0.0/24"],
        "externalTrafficPolicy": "Local",
        "allocateLoadBalancerNodePorts": False,
    }
    assert {key: service["spec"].get(key) for key in options} == options
    assert service["spec"]["ports"][0]["appProtocol"] == "tcp"
    assert namespace.get("service", "events-mesh-1")["metadata"]["labels"]["example.com/export-as"] == "events-1"
    assert all(server.endswith(":30000") for server in events.bootstrap("nodes").split(","))
    settings = namespace.exec("events-broker-0", "cat", "/herald/server.properties").splitlines()
    assert "listener.name.named.max.connections=50" in settings


def test_a_broker_whose_name_is_given_does_not_wait_for_its_balancer(events, namespace):
    assert not namespace.get("service", "events-named-0")["status"]["loadBalancer"]
    advertised = events.advertised("named")
    assert (advertised[0], advertised[1]) == ("b0.named.example.com:9111", "odd.named.example.com:443")
    assert not namespace.get("service", "events-named-bootstrap")
    assert events.bootstrap("named").split(",") == list(advertised.values())


def test_the_operator_reports_what_it_can_reach_and_that_does_not_decide_ready(events, namespace):
    for listener in ("mesh", "shared"):
        eventually(lambda listener=listener: reachable(events, listener) == {True})
    eventually(lambda: reachable(events, "named") == {False})
    assert events.conditions()["Ready"]["status"] == "True"

    def unreachable(listener):
        series = re.findall(r"^herald_address_unreachable\{(.*)\} (\S+)$", herald.metrics(), re.MULTILINE)
        wanted = (f'namespace="{namespace.name}"', f'listener="{listener}"')
        return sum(float(value) for labels, value in series if all(label in labels for label in wanted))

    eventually(lambda: (unreachable("named"), unreachable("mesh")) == (len(events.advertised("named")), 0))


def test_status_says_what_a_node_has_when_no_address_matches(events, listeners):
    lost = {"name": "lost", "type": "nodePort", "port": 9112, "insecure": True, "nodeAddress": {"cidr": "192.0.2.0/24"}}
    with watching(events) as seen:
        events.patch({"listeners": [*listeners, lost]})
        has = f"InternalIP {lab.node_address(events.node_of(0))}"
        assert f"Node/{events.node_of(0)}" in events.wait_for_reason("Ready", "ListenerPending", saying=has)
        events.patch({"listeners": listeners}).wait()
    assert not seen.restarted


def test_status_gives_the_gateways_reason_for_refusing_a_route(events, namespace, listeners, no_gateway):
    if no_gateway:
        pytest.skip(no_gateway)
    elsewhere = {"advertisedHost": "b{id}.example.org", "bootstrap": {"host": "kafka.example.org"}}
    with watching(events) as seen:
        events.patch({"listeners": [*listeners, SNI | elsewhere | {"name": "stray", "port": 9112}]})
        message = events.wait_for_reason("Ready", "ListenerPending", saying="not accepted TLSRoute/events-stray-0: ")
        conditions = namespace.get("tlsroute", "events-stray-0")["status"]["parents"][0]["conditions"]
        refusal = next(condition for condition in conditions if condition["type"] == "Accepted")
        assert any(words and words in message for words in (refusal["reason"], refusal["message"]))
        events.patch({"listeners": listeners}).wait()
    assert not seen.restarted


def test_tracking_labels_reach_no_child(events, namespace):
    for kind in ("services", "statefulsets", "pods", "pvc", "configmaps", "secrets", "pdb", "networkpolicies"):
        children = namespace.get(kind)
        assert children, kind
        assert not [child["metadata"]["name"] for child in children if "tracked" in json.dumps(child)], kind


def test_at_rest_nothing_is_written_and_others_annotations_stay(events, namespace):
    def versions():
        kinds = ("kafkaclusters", "services", "statefulsets", "configmaps", "secrets", "pdb", "networkpolicies")
        found = ((kind, item["metadata"]) for kind in kinds for item in namespace.get(kind))
        return {(kind, metadata["name"]): metadata["resourceVersion"] for kind, metadata in found}

    def unchanged():
        assert versions() == before
        return True

    eventually(lambda: not namespace.get("services", labels="kafka.herald.dev/listener in (lost,stray)"))
    eventually(lambda: reachable(events, "shared") == {True} and reachable(events, "named") == {False})
    namespace.kubectl("annotate", "service", "events-shared-0", "example.com/balancer-id=17")
    manifest = events.manifest(events.get()["spec"])
    manifest["metadata"] |= TRACKING
    namespace.apply(manifest)
    before = versions()
    namespace.apply(manifest)
    holds(unchanged, seconds=8, interval=1)
    assert namespace.get("service", "events-shared-0")["metadata"]["annotations"]["example.com/balancer-id"] == "17"


@pytest.fixture(scope="module")
def loaded_client(created):
    client = client_of(created.scale(3).wait(), "shared")
    client.create_topic("orders")
    return client


def restart_two(cluster):
    """Returns the pods as they were, the broker that went first, and the other."""
    before, pair = cluster.pod_uids(), {cluster.broker(n): n for n in (0, 1)}
    cluster.ask_for_restart(*pair)
    first = eventually(lambda: [n for name, n in pair.items() if cluster.ready_pods().get(name) != before[name]])[0]
    return before, first, cluster.broker(1 - first)


@pytest.mark.soak
def test_a_roll_waits_for_a_balancer_that_is_slow_to_register_a_broker(events, namespace, loaded_client):
    eventually(lambda: reachable(events, "shared") == {True})
    with under_load(events, loaded_client) as seen:
        before, first, second = restart_two(events)
        # Without its status, the address leads nowhere.
        lab.set_balancer(namespace, f"events-shared-{first}")
        try:
            events.wait_for_new_pods(before, events.broker(first))
            events.wait_for_reason("Progressing", "Settling", saying=f"{SHARED_IP}:{9100 + first}")
            holds(lambda: events.ready_pods().get(second) == before[second], seconds=10)
        finally:
            lab.set_balancer(namespace, f"events-shared-{first}", {"ip": SHARED_IP})
        events.wait_for_new_pods(before, second).wait()
    assert seen.restarted == [events.broker(first), second]


@pytest.mark.soak
def test_settle_seconds_space_out_a_roll(events, listeners, loaded_client):
    settling = [item | {"settleSeconds": 12} if item["name"] == "named" else item for item in listeners]
    with under_load(events, loaded_client) as seen:
        before, first, second = restart_two(events.patch({"listeners": settling}).wait())
        events.wait_for_new_pods(before, events.broker(first))
        conditions = events.pods()[events.broker(first)]["status"]["conditions"]
        ready_at = next(condition["lastTransitionTime"] for condition in conditions if condition["type"] == "Ready")
        eventually(lambda: events.ready_pods().get(second) != before[second])
        assert time.time() >= datetime.datetime.fromisoformat(ready_at).timestamp() + 12
        events.wait_for_new_pods(before, second).wait()
    assert seen.restarted == [events.broker(first), second]
