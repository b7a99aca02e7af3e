"""Each file of deploy/examples, applied by itself and shrunk to one node. Other modules try them on more."""

import contextlib

import pytest
from harness import Cluster, assert_reaches_every_broker, eventually, examples, forwarded, inside, lab, outside

PASSWORD = "change-me"
THROUGH_TRAEFIK = ("tlsRoute", "tcpRoute", "ingress")
INSIDE = ("internal", "clusterIP", "plain-auth")
OUTSIDE = ("nodePort", "hostPort", "loadBalancer", "shared-ip", "localhost", "kind", *THROUGH_TRAEFIK)


@pytest.fixture(scope="module", autouse=True)
def prepared(namespace, balancers):
    namespace.enforce("privileged")
    namespace.put_secret("app-login", {"password": PASSWORD})
    with lab.public_names({f"{host}.kafka.example.com": lab.GATEWAY_ADDRESS for host in ("bootstrap", "b0")}):
        yield


@pytest.fixture
def run_example(namespace):
    """Each cluster has a name of its own, as volumes outlive it."""
    clusters = []

    def run(name, spec, others):
        one_node = {"controllers": {"replicas": 1, "combined": True}, "deletionPolicy": "Delete"}
        brokers = spec.get("brokers", {}) | {"replicas": 1}
        cluster = Cluster(namespace, name.lower())
        clusters.append(cluster)
        namespace.apply(*others, cluster.manifest(spec | one_node | {"brokers": brokers}))
        return cluster.wait()

    yield run
    for cluster in clusters:
        namespace.kubectl("delete", "kafkacluster", cluster.name, "--wait=false", "--ignore-not-found")


def assert_serves(cluster, listener, host):
    security = {"ca": cluster.authority()} if listener.get("tls") else {}
    if authentication := listener.get("authentication"):
        mechanism = authentication.get("mechanism", authentication["type"].upper())
        security |= {"user": "app", "password": PASSWORD, "mechanism": mechanism}
    name = listener["name"]
    with forwarded(cluster, name, [0]) if listener["type"] == "localhost" else contextlib.nullcontext():
        assert_reaches_every_broker(cluster.client(name, host, **security), cluster.advertised(name))


def test_the_api_server_accepts_every_example(namespace):
    for path in sorted(examples.FOLDER.glob("*.yaml")):
        cluster = path.read_text().partition("\n---\n")[0]
        assert "created" in namespace.kubectl("create", "--dry-run=server", "--filename=-", input=cluster), path


@pytest.mark.soak
@pytest.mark.parametrize("name", INSIDE + OUTSIDE)
def test_an_example_serves_clients(run_example, name):
    if name in THROUGH_TRAEFIK:
        lab.start_gateway()
    spec, others = examples.read(name)
    listener = spec["listeners"][-1]
    if "sharedIP" in listener:
        listener["sharedIP"] = "10.80.0.201"
    assert_serves(run_example(name, spec, others), listener, inside if name in INSIDE else outside)


@pytest.mark.soak
def test_the_longest_names_work(run_example):
    spec, others = examples.read("internal")
    listener = spec["listeners"][-1]
    listener["name"] = "l" * 11
    assert_serves(run_example("n" * 41, spec, others), listener, inside)


def test_a_container_from_the_pod_template_reads_the_brokers_jmx(run_example, namespace):
    spec, others = examples.read("jmx-metrics")
    # The lab has no image of the exporter. Kafka's own JMX tool reads the same port from the same container.
    exporter = spec["brokers"]["podTemplate"]["spec"]["containers"][0]
    exporter |= {"image": "apache/kafka:4.3.1", "command": ["bash", "-c", "trap exit TERM; sleep 3600 & wait"]}
    cluster = run_example("jmx-metrics", spec, others)
    cluster.client("apps", inside).create_topic("counted", partitions=7, replicas=1)

    def in_exporter(*command):
        return namespace.exec(cluster.broker(0), *command, container=exporter["name"])

    address = in_exporter("cat", "/etc/jmx-exporter/config.yaml").splitlines()[0].removeprefix("hostPort: ")
    query = ("--jmx-url", f"service:jmx:rmi:///jndi/rmi://{address}/jmxrmi", "--one-time", "true")
    query += ("--object-name", "kafka.server:type=ReplicaManager,name=LeaderCount")
    eventually(lambda: in_exporter("/opt/kafka/bin/kafka-jmx.sh", *query).strip().endswith(",7"), timeout=60)
    assert cluster.pods()[cluster.broker(0)]["metadata"]["annotations"]["prometheus.io/port"] == "9404"
