"""What end-to-end tests share. They run on the lab's control host, inside the cluster's network."""

from . import herald, lab
from .clients import Client, Metadata
from .cluster import Cluster
from .commands import eventually, holds, run
from .kube import Namespace, get, helm, kubectl
from .lab import inside, outside
from .load import Load
from .scenes import (
    assert_java_round_trip,
    assert_reaches_every_broker,
    assert_refused,
    broker_down,
    forwarded,
    under_load,
    watching,
)

__all__ = [
    "Client",
    "Cluster",
    "Load",
    "Metadata",
    "Namespace",
    "assert_java_round_trip",
    "assert_reaches_every_broker",
    "assert_refused",
    "broker_down",
    "eventually",
    "forwarded",
    "get",
    "helm",
    "herald",
    "holds",
    "inside",
    "kubectl",
    "lab",
    "outside",
    "run",
    "under_load",
    "watching",
]
