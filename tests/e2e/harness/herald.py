"""The operator that the lab has installed."""

import contextlib

from .commands import eventually
from .kube import Namespace

SYSTEM = Namespace("herald-system")
LABELS = "app.kubernetes.io/name=herald"


def pods():
    return SYSTEM.get("pods", labels=LABELS)


def logs():
    return SYSTEM.kubectl("logs", "--selector", LABELS, "--tail=-1")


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
