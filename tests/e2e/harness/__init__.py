"""What end-to-end tests share. They run on the lab's control host, inside the cluster's network."""

from . import lab
from .clients import Client, Metadata
from .cluster import Cluster
from .commands import eventually, holds, run
from .kube import Namespace, get, helm, kubectl
from .lab import inside, outside
from .load import Load

__all__ = [
    "Client",
    "Cluster",
    "Load",
    "Metadata",
    "Namespace",
    "eventually",
    "get",
    "helm",
    "holds",
    "inside",
    "kubectl",
    "lab",
    "outside",
    "run",
]
