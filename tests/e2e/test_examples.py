"""Each file of deploy/examples, applied by itself and shrunk to one node. Other modules try them on more."""

import contextlib
import os

import pytest
import yaml
from harness import Cluster, assert_reaches_every_broker, examples, forwarded, inside, lab, outside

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


def test_the_pod_template_adds_an_exporter_whose_jmx_port_answers(run_example, namespace):
    spec, others = examples.read("jmx-metrics")
    # The lab has no image of the exporter, so Kafka's own JMX tool reads the port that it is configured for.
    exporter = spec["brokers"]["podTemplate"]["spec"]["containers"][0]
    exporter |= {"image": "apache/kafka:4.3.1", "command": ["bash", "-c", "trap exit TERM; sleep 3600 & wait"]}
    cluster = run_example("jmx-metrics", spec, others)
    pod = cluster.broker(0)
    assert cluster.pods()[pod]["metadata"]["annotations"]["prometheus.io/port"] == "9404"
    cluster.client("apps", inside).create_topic("counted", partitions=7, replicas=1)

    config = namespace.exec(pod, "cat", "/etc/jmx-exporter/config.yaml", container=exporter["name"])
    address = yaml.safe_load(config)["hostPort"]
    port = address.rpartition(":")[2]
    # The machine's JDK, as the small runtime that comes with the lab's Kafka cannot be a JMX client.
    tool = ("java", "-cp", f"{os.environ['KAFKA_HOME']}/libs/*", "org.apache.kafka.tools.JmxTool", "--one-time", "true")
    url = f"service:jmx:rmi:///jndi/rmi://{address}/jmxrmi"
    with namespace.port_forward(inside, pod, f"{port}:{port}"):
        read = inside.run(*tool, "--jmx-url", url, "--object-name", "kafka.server:type=ReplicaManager,name=LeaderCount")
    assert read.strip().endswith(",7")
