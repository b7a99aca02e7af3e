import subprocess

import pytest
from programs import CHART, ROOT, Kubernetes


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
