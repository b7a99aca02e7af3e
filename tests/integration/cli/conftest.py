import subprocess

import pytest
from brokers import Kafka
from network import two_hosts
from programs import CHART, ROOT, Kubernetes
from stage import staged


@pytest.fixture(scope="session")
def kubernetes():
    """A real API server, with no controllers, on which the chart is installed."""
    command = [ROOT / "tests/integration/apiserver"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        kubeconfig = server.stdout.readline().strip()
        assert kubeconfig, "the API server did not start"
        kubernetes = Kubernetes(kubeconfig)
        kubernetes.helm("install", "herald", CHART, "--create-namespace")
        kubernetes.wait_for_policy()
        yield kubernetes


@pytest.fixture(scope="session")
def hosts():
    with two_hosts() as both:
        yield both


@pytest.fixture(scope="session")
def server(hosts):
    return hosts[0]


@pytest.fixture(scope="session")
def client(hosts):
    return hosts[1]


@pytest.fixture(scope="session")
def kafka(server, tmp_path_factory):
    """Brokers 1 and 2 on the server host, each leading a partition of the topic "orders"."""
    cluster = Kafka(server, tmp_path_factory.mktemp("kafka"))
    with cluster.stack:
        cluster.start(1, 2)
        cluster.create_topic("orders", "1:2,2:1")
        yield cluster


@pytest.fixture(scope="session")
def stage(server):
    """A running operator, and an API server of its own, on the server host."""
    with staged(server) as ready:
        yield ready
