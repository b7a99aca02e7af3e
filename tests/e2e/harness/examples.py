"""The files of deploy/examples."""

import yaml

from .commands import ROOT

FOLDER = ROOT / "deploy/examples"


def read(name):
    """The spec of an example's KafkaCluster, and the file's other objects."""
    cluster, *others = yaml.safe_load_all((FOLDER / f"{name}.yaml").read_text())
    return cluster.get("spec", {}), others


def listener(name):
    """The listener that an example is about."""
    return read(name)[0]["listeners"][-1]
