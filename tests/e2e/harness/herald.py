"""The operator that the lab has installed."""

import contextlib
import urllib.request

from .commands import eventually
from .kube import Namespace

SYSTEM = Namespace("herald-system")
LABELS = "app.kubernetes.io/name=herald"


def pods():
    return SYSTEM.get("pods", labels=LABELS)


def logs():
    return SYSTEM.kubectl("logs", "--selector", LABELS, "--tail=-1")


def metrics():
    """Those of the leader and of its standby."""
    urls = (f"http://{pod['status']['podIP']}:8080/metrics" for pod in pods())
    return "".join(urllib.request.urlopen(url, timeout=30).read().decode() for url in urls)


def _wait_until_available():
    SYSTEM.kubectl("rollout", "status", "deployment/herald", "--timeout=170s")


def kill():
    """Removes the leader and its standby at once. Their Deployment starts new ones."""
    SYSTEM.kubectl("delete", "pods", "--selector", LABELS, "--force", "--grace-period=0")


@contextlib.contextmanager
def stopped():
    replicas = SYSTEM.get("deployment", "herald")["spec"]["replicas"]
    SYSTEM.kubectl("scale", "deployment/herald", "--replicas=0")
    try:
        eventually(lambda: not pods())
        yield
    finally:
        SYSTEM.kubectl("scale", "deployment/herald", "--replicas", replicas)
        _wait_until_available()
