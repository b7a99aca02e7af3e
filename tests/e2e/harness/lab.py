"""The lab's hosts, and the parts of a cloud that tests play: balancers, node addresses, public DNS, a gateway."""

import contextlib
import itertools
import json

import pytest

from .commands import ROOT, background, eventually, repeating, run
from .kube import STATE, get, kubectl

LAB = ROOT / "tests/lab/lab"
NODES = ("node1", "node2", "node3")
GATEWAY_ADDRESS = "10.77.0.2"  # a Gateway may listen on 443, 8443 and 29090 to 29099


class Host:
    def __init__(self, *prefix):
        self.prefix = prefix

    def run(self, *command, **options):
        return run(*self.prefix, *command, **options)

    def background(self, *command):
        return background(*self.prefix, *command)


inside = Host()  # has cluster DNS, and routes to pods and Services
outside = Host(LAB, "outside")  # has routes only to nodes, balancers and the gateway


def node_address(node, family=4):
    return {4: "10.77.0.1", 6: "fd77::1"}[family] + node[-1]


def spare_address(node):
    """A second IPv4 address at which the node answers. Its Node does not list it."""
    return "10.77.0.2" + node[-1]


def _patch_status(kind, name, status, *flags):
    kubectl("patch", kind, name, "--subresource=status", "--type=merge", "-p", json.dumps({"status": status}), *flags)


@contextlib.contextmanager
def node_addresses(node, **addresses):
    """Lists addresses on a Node, ahead of its others and in place of those of the same type: ExternalIP="..."."""
    before = get("node", node)["status"]["addresses"]
    added = [{"type": kind, "address": address} for kind, address in addresses.items()]
    _patch_status("node", node, {"addresses": added + [item for item in before if item["type"] not in addresses]})
    try:
        yield
    finally:
        _patch_status("node", node, {"addresses": before})


@contextlib.contextmanager
def cordoned(*nodes):
    kubectl("cordon", *nodes)
    try:
        yield
    finally:
        kubectl("uncordon", *nodes)


@contextlib.contextmanager
def public_names(addresses):
    """Makes each name in the dict resolve on both hosts at once, and in pods within two seconds."""
    hosts = STATE / "hosts"
    before = hosts.read_text()
    hosts.write_text(before + "".join(f"{address} {name}\n" for name, address in addresses.items()))
    try:
        yield
    finally:
        hosts.write_text(before)


_turns = itertools.count()


def balancer_address(family=4):
    """An unused address that the outside host routes to the cluster. Those ending above 199 are for fixed use."""
    prefix = {4: "10.80.0.", 6: "fd80::"}[family]
    taken = json.dumps([service["status"] for service in get("services")])
    candidates = (f"{prefix}{next(_turns) % 199 + 1}" for _ in range(199))
    return next(address for address in candidates if f'"{address}"' not in taken)


def set_balancer(namespace, service, *ingress):
    """Sets a Service's load balancer status to entries such as {"ip": ...}. With none, it is pending again."""
    _patch_status("service", service, {"loadBalancer": {"ingress": ingress or None}}, "--namespace", namespace.name)


def balancer_of(namespace, service):
    return namespace.get("service", service)["status"]["loadBalancer"]["ingress"][0]["ip"]


def assign_balancer(namespace, service):
    """Waits for a Service, and gives it the address that it asks for, or else a new one. Returns the address."""
    spec = eventually(lambda: namespace.get("service", service))["spec"]
    address = spec.get("loadBalancerIP") or balancer_address(int(spec["ipFamilies"][0][-1]))
    set_balancer(namespace, service, {"ip": address})
    return address


@contextlib.contextmanager
def balancer_controller(namespace, skip=lambda name: False):
    """Assigns addresses in the background. Each Service gets one once, so a test may then change or blank it."""
    served = set()

    def assign_new():
        for service in namespace.get("services", fields="spec.type=LoadBalancer"):
            name, uid = service["metadata"]["name"], service["metadata"]["uid"]
            if uid not in served and not skip(name):
                if not service["status"]["loadBalancer"]:
                    assign_balancer(namespace, name)
                served.add(uid)

    with repeating(assign_new, 0.3):
        yield


def start_gateway():
    """Starts Traefik, as the GatewayClass "traefik" and the IngressClass "nginx"."""
    result = run(LAB, "gateway", check=False)
    if result.returncode == 3:
        pytest.skip(result.stderr.strip())
    assert result.returncode == 0, result.stderr


def restart_apiserver():
    run(LAB, "restart-apiserver")


@contextlib.contextmanager
def apiserver_stopped():
    run(LAB, "stop-apiserver")
    try:
        yield
    finally:
        restart_apiserver()


def kill_container(pod, name):
    """With SIGKILL, which a container's first process ignores from inside, and without the API server."""
    status = next(status for status in pod["status"]["containerStatuses"] if status["name"] == name)
    runtime = ("ctr", "--address", STATE / pod["spec"]["nodeName"] / "containerd.sock", "--namespace", "k8s.io")
    run(*runtime, "tasks", "kill", "--signal", "KILL", status["containerID"].removeprefix("containerd://"))


def recycle_volumes():
    run(LAB, "recycle-volumes")


def kafka_image(version):
    run(LAB, "load-kafka", version, timeout=900)
    return f"apache/kafka:{version}"


def herald_image(tag):
    """The same build under another tag, to upgrade to."""
    return run(LAB, "load-herald", tag).strip()


def deploy(*helm_arguments):
    """Installs or upgrades the chart, with its default values unless arguments set others."""
    run(LAB, "deploy", *helm_arguments, timeout=300)
