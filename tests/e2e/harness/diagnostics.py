"""What to show when a test fails."""

import yaml

from .kube import Namespace


def _show(namespace, *arguments):
    result = namespace.kubectl(*arguments, "--request-timeout=20s", check=False)
    return result.stdout + result.stderr


def _logs(namespace, lines):
    for pod in namespace.get("pods"):
        name, status = pod["metadata"]["name"], pod["status"]
        for container in status.get("initContainerStatuses", []) + status.get("containerStatuses", []):
            command = ("logs", name, "--container", container["name"], "--tail", lines)
            yield f"log of {name}/{container['name']}", _show(namespace, *command)
            if container["restartCount"]:
                yield f"previous log of {name}/{container['name']}", _show(namespace, *command, "--previous")


def sections(namespace):
    """Yields (title, text) pairs."""
    try:
        yield "objects", _show(namespace, "get", "pods,services,pvc,pdb", "--output=wide")
        yield "events", "\n".join(_show(namespace, "events").splitlines()[-40:])
        yield from _logs(namespace, 25)
        yield from _logs(Namespace("herald-system"), 60)
        for cluster in namespace.get("kafkaclusters"):
            yield f"status of {cluster['metadata']['name']}", yaml.dump(cluster.get("status"), width=120)
    except (AssertionError, LookupError) as error:
        yield "diagnostics cut short", str(error)
