"""Many clusters at once, beside a client that only creates the same objects."""

from dataclasses import dataclass

from api import GROUPS, Json, path
from figures import Bench, cpu_seconds, show, timed
from harness.commands import eventually
from plane import Plane, control_plane, kafka_cluster

BROKERS, CONTROLLERS = 10, 3
LISTENERS: list[Json] = [
    {"name": "apps", "type": "internal", "port": 9092},
    {"name": "mesh", "type": "clusterIP", "port": 9093, "tls": True},
    {"name": "nodes", "type": "nodePort", "port": 9094, "insecure": True},
]
SPEC = {"brokers": {"replicas": BROKERS}, "controllers": {"replicas": CONTROLLERS}, "listeners": LISTENERS}


def create_fleet(plane: Plane, namespace: str, clusters: int) -> float:
    """The time until each node has a whole plan."""
    api = plane.api
    api.create_namespace(namespace)

    def create() -> None:
        api.create_all((path(namespace, "kafkaclusters"), kafka_cluster(f"c{n}", SPEC)) for n in range(clusters))
        whole: set[str] = set()
        while len(whole) < clusters * (BROKERS + CONTROLLERS):
            plan = next(plans)["object"]
            name, properties = plan["metadata"]["name"], plan["data"].get("server.properties", "")
            if "NODES://" in properties or (properties and "-controller-" in name):
                whole.add(name)

    with plane.making_pods(namespace), api.watch(path(namespace, "configmaps")) as plans:
        return timed(create)


def copies(plane: Plane, source: str, target: str) -> list[tuple[str, Json]]:
    """The namespace's objects, without what the server fills in."""
    objects = []
    for plural in GROUPS:
        for item in plane.api.call("GET", path(source, plural))["items"]:
            kept = ("name", "labels", "annotations", "ownerReferences")
            item["metadata"] = {key: value for key, value in item["metadata"].items() if key in kept}
            item.pop("status", None)
            if plural == "services" and item["spec"]["clusterIP"] != "None":
                ports = [port | {"nodePort": None} for port in item["spec"]["ports"]]
                item["spec"] |= {"clusterIP": None, "clusterIPs": None, "ports": ports, "healthCheckNodePort": None}
            objects.append((path(target, plural), item))
    return objects


@dataclass
class Run:
    seconds: float
    baseline: float
    objects: int
    writes: int
    passes: float
    cpu_seconds: float
    servers_cpu_seconds: float
    servers_baseline_cpu_seconds: float


def await_statuses(plane: Plane, namespace: str) -> None:
    eventually(
        lambda: all("status" in each for each in plane.api.call("GET", path(namespace, "kafkaclusters"))["items"])
    )


def run_fleet(clusters: int) -> Run:
    with control_plane() as plane:
        api = plane.api
        plane.add_nodes(30)
        with plane.operator() as operator:

            def counts() -> list[float]:
                return [plane.passes(), cpu_seconds(operator.pid), api.cpu_seconds()]

            # A server's first requests of a kind are slow, and the baseline never meets them.
            create_fleet(plane, "first", 1)
            await_statuses(plane, "first")
            writes, before = api.writes(), counts()
            seconds = create_fleet(plane, "fleet", clusters)
            passes, ours, servers = (now - then for now, then in zip(counts(), before, strict=True))
            await_statuses(plane, "fleet")
            writes = api.writes() - writes
        objects = copies(plane, "fleet", "copy")
        api.create_namespace("copy")
        used = api.cpu_seconds()
        baseline = timed(lambda: api.create_all(objects))
        written = sum(writes[plural] for plural in GROUPS)
        return Run(seconds, baseline, len(objects), written, passes, ours, servers, api.cpu_seconds() - used)


def measure(bench: Bench) -> None:
    each = []
    for clusters in (bench.sized(10), bench.sized(100)):
        runs = [run_fleet(clusters) for _ in range(bench.runs)]
        name = f"Fleet of {clusters} clusters, {runs[0].objects} objects"
        show(name, "s", [run.seconds for run in runs], [run.baseline for run in runs], "1.5x")
        show("  writes per object", "", [run.writes / run.objects for run in runs])
        show("  passes per cluster", "", [run.passes / clusters for run in runs])
        show("  operator's CPU time per cluster", "s", [run.cpu_seconds / clusters for run in runs])
        show(
            "  API server's CPU time per cluster",
            "s",
            [run.servers_cpu_seconds / clusters for run in runs],
            [run.servers_baseline_cpu_seconds / clusters for run in runs],
        )
        each.append([run.seconds / clusters for run in runs])
    show("  time per cluster, beside the smaller fleet's", "s", each[1], each[0], "1x")
