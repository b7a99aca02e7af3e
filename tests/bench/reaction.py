"""The operator and a sidecar as processes: alone, and among a fleet."""

import socket
import time
from pathlib import Path

import fleet
from api import Json, balancer_status, path
from figures import Bench, cpu_seconds, memory, show, show_memory, timed
from harness.commands import eventually, run
from hops import awaiting, reactions, show_reaction
from plane import Plane, control_plane, kafka_cluster, pod

NAMESPACE, BROKER, SERVICE = "default", "events-broker-0", "events-public-0"
SPEC = {"listeners": [{"name": "public", "type": "loadBalancer", "port": 9094, "insecure": True}]}
SCRIPT = """
address=$(kubectl --kubeconfig "$1" get service "$2" --output 'jsonpath={.status.loadBalancer.ingress[0].ip}')
sed "s|PUBLIC://[0-9.]\\+:|PUBLIC://$address:|" "$3" >"$4"
"""


def create_cluster(plane: Plane) -> Path:
    """Returns its first broker's settings."""
    plane.api.call("POST", path(NAMESPACE, "kafkaclusters"), kafka_cluster("events", SPEC))
    for number, suffix in enumerate(["0", "1", "2", "bootstrap"], 1):
        url, status = path(NAMESPACE, "services", f"events-public-{suffix}", "status"), f"10.80.0.{number}"
        eventually(lambda url=url, status=status: plane.api.call("PATCH", url, balancer_status(status)))
    with plane.making_pods(NAMESPACE):
        return plane.rendered(NAMESPACE, BROKER)


def react(bench: Bench, plane: Plane, broker: Json) -> list[list[float]]:
    file = plane.new_folder() / "server.properties"
    with plane.sidecar(NAMESPACE, broker, file.parent):
        eventually(file.exists)
        return reactions(bench, plane.api, NAMESPACE, SERVICE, file)


def sidecar_start(bench: Bench, plane: Plane, broker: Json, template: Path) -> None:
    def sidecar() -> float:
        file = plane.new_folder() / "server.properties"
        with awaiting(file) as wait:
            start = time.perf_counter()
            with plane.sidecar(NAMESPACE, broker, file.parent):
                wait("PUBLIC://10.80.")
                return time.perf_counter() - start

    def script() -> float:
        file = plane.new_folder() / "server.properties"
        took = timed(lambda: run("sh", "-ec", SCRIPT, "sh", plane.api.kubeconfig, SERVICE, template, file))
        assert "PUBLIC://10.80." in file.read_text()
        return took

    script()  # fills kubectl's cache
    herald, baseline = bench.in_turns(sidecar, script, times=3)
    show("Sidecar start, to rendered file", "s", herald, baseline, "0.5x")


def sidecar_memory(bench: Bench, plane: Plane, broker: Json) -> None:
    """On a copy of the plan, which the operator leaves alone."""
    api, updates = plane.api, bench.sized(10_000)
    api.create_namespace("updates")
    for plural in ("secrets", "configmaps"):
        items = api.call("GET", path(NAMESPACE, plural))["items"]
        name, data = next((i["metadata"]["name"], i["data"]) for i in items if BROKER in i["metadata"]["name"])
        api.call("POST", path("updates", plural), {"metadata": {"name": name}, "data": data})
    file = plane.new_folder() / "server.properties"
    with plane.sidecar("updates", broker, file.parent) as sidecar, awaiting(file) as wait:
        for number in range(updates):
            change = {"data": {"server.properties": f"{data['server.properties']}update={number}\n"}}
            api.send("PATCH", path("updates", "configmaps", name), change)()
            wait(f"update={number}\n")
            if number == updates // 100:
                early = memory(sidecar.pid)
        show_memory(f"Sidecar after {updates} updates", sidecar.pid, "16 MiB")
        show("  beside that after the first hundredth", "MiB", [memory(sidecar.pid)], [early], "1x")


def crowd(bench: Bench, plane: Plane, broker: Json, operator: int, alone: list[float]) -> None:
    api, clusters, nodes, pods = plane.api, bench.sized(100), bench.sized(1000), bench.sized(5000)
    plane.add_nodes(nodes)
    api.create_all((path(NAMESPACE, "pods"), pod(f"other-{n}", f"node{n % nodes}", {})) for n in range(pods))
    fleet.create_fleet(plane, "fleet", clusters)
    # These take connections and never answer.
    with socket.create_server(("127.0.0.1", 9090)), socket.create_server(("127.0.0.1", 9091)) as hanging:
        for name in ("c0-controller-0", "c0-broker-0", "c0-broker-1"):
            plane.report_running("fleet", name, plane.rendered("fleet", name).read_text())
        hanging.settimeout(60)
        with hanging.accept()[0]:
            crowded, hops = react(bench, plane, broker)
    show(f"Reaction among {clusters} clusters, one hanging", "s", crowded, alone, "2x")
    show("  beside two bare hops at that time", "s", crowded, hops)
    show_memory(f"Operator with them, {nodes} Nodes, {pods} Pods", operator, "64 MiB")
    before = cpu_seconds(operator)
    time.sleep(10)
    show("  CPU while their pods wait to start", "%", [(cpu_seconds(operator) - before) * 10])


def measure(bench: Bench) -> None:
    with control_plane() as plane, plane.operator() as operator:
        template = create_cluster(plane)
        broker = plane.api.call("GET", path(NAMESPACE, "pods", BROKER))
        alone: list[float] = []
        if bench.rows & {"reaction", "crowd"}:
            with bench.guard("reaction"):
                alone, baseline = react(bench, plane, broker)
                show_reaction("Reaction, to a sidecar process's file", alone, baseline)
                show_memory("Operator with one cluster, no Kafka", operator.pid, "24 MiB")
        bench.row("sidecar-start", lambda: sidecar_start(bench, plane, broker, template))
        bench.row("sidecar-memory", lambda: sidecar_memory(bench, plane, broker))
        bench.row("crowd", lambda: crowd(bench, plane, broker, operator.pid, alone))
