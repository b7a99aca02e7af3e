"""The rows that need real pods. Each run makes one cluster of each kind, and Herald's last serves the other rows."""

import collections
import contextlib
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from api import GROUPS, Api, Json
from contenders import Contender, Herald, Static
from figures import Bench, cpu_seconds, memory, show, show_memory
from harness import diagnostics, eventually, forwarded, herald, kube, lab, outside
from hops import reactions, show_reaction
from throughput import compare, forwarding

STEPS = {
    "cold-start": "Cold start, to the first message",
    "address-change": "Address change, to a client being handed it",
    "scale-up": "Scale up by one with no restart, to a client seeing it",
}
WRITABLE = [*GROUPS, "persistentvolumeclaims", "networkpolicies", "ingresses", "tlsroutes", "tcproutes"]


def herald_process(pod: Json) -> int:
    """The lab's containers are processes of this machine. A pod's mounts name its UID."""
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            named = (process / "comm").read_text() == "herald\n"
            if named and pod["metadata"]["uid"] in (process / "mountinfo").read_text():
                return int(process.name)
    raise LookupError(f"herald is not running in {pod['metadata']['name']}")


def leader() -> int:
    """The standby has the same caches and does no other work, so the leader is the larger."""
    return max(map(herald_process, herald.pods()), key=memory)


def sidecar(ours: Herald) -> int:
    return herald_process(ours.namespace.get("pod", "events-broker-0"))


def heralds_events(api: Api) -> set[str]:
    """Their versions. The server's count would include the scheduler's, which it writes again minutes later."""
    events = api.call("GET", "/apis/events.k8s.io/v1/events")["items"]
    return {e["metadata"]["resourceVersion"] for e in events if "herald" in e.get("reportingController", "")}


def at_rest(bench: Bench, ours: Herald) -> None:
    # Clearing away the earlier runs is a stream of writes.
    eventually(lambda: not kube.get("namespaces", fields="status.phase=Terminating"))
    # The last thing that status learns of a new broker.
    eventually(lambda: all(broker["reachable"] for broker in ours.cluster.listener("public")["brokers"]))
    processes = {"operator": leader(), "sidecar": sidecar(ours)}
    before, used = ours.api.writes(), {name: cpu_seconds(pid) for name, pid in processes.items()}
    events = heralds_events(ours.api)
    time.sleep(bench.rest_seconds)
    writes = {kind: count for kind, count in (ours.api.writes() - before).items() if kind in WRITABLE}
    if new_events := heralds_events(ours.api) - events:
        writes["events"] = len(new_events)
    show(f"At rest for {bench.rest_seconds} s: API writes {writes or ''}", "", [sum(writes.values())], target="0")
    for name, pid in processes.items():
        show(f"  {name}'s CPU", "%", [100 * (cpu_seconds(pid) - used[name]) / bench.rest_seconds], target="0.5 %")


def memories(ours: Herald) -> None:
    show_memory("Operator with one cluster", leader(), "24 MiB")
    show_memory("Sidecar of a running broker", sidecar(ours), "16 MiB")


def forward(bench: Bench, ours: Herald) -> None:
    ours.client.extra = {}
    ours.client.tool(
        "topics", "--create", "--topic", "bulk", "--replica-assignment", 0, "--config=min.insync.replicas=1"
    )
    with (
        forwarded(ours.cluster, "laptop", range(ours.brokers)),
        forwarding(outside, "events", "--namespace", ours.namespace.name, "--listener", "public") as (_, summary),
    ):
        bootstraps = summary["bootstrap"], "localhost:19092"
        compare(bench, "forward beside kubectl port-forward", outside, "bulk", bootstraps, bench.sized(200))


def pod_reaction(bench: Bench, ours: Herald) -> None:
    # Plans still follow addresses, but the pod that is being watched is not replaced.
    ours.cluster.annotate("pause", "true")
    ours.api.hang_up()
    file = Path(f"/proc/{sidecar(ours)}/root/files/server.properties")
    show_reaction(
        "Reaction, to the file in the pod", *reactions(bench, ours.api, ours.namespace.name, "events-public-0", file)
    )


@contextlib.contextmanager
def present(contender: Contender) -> Iterator[None]:
    try:
        yield
    except Exception:
        for title, text in diagnostics.sections(contender.namespace):
            print(f"--- {title}\n{text[-3000:]}", file=sys.stderr)
        raise
    finally:
        contender.namespace.delete()


def measure(bench: Bench) -> None:
    kube.require_lab()
    lab.recycle_volumes()
    api = Api(kube.STATE / "admin.conf")
    samples: dict[tuple[str, type], list[float]] = collections.defaultdict(list)
    compared = [step for step in STEPS if step in bench.rows]

    def take_steps(contender: Contender) -> None:
        steps = contender.cold_start, contender.address_change, contender.scale_up
        for name, step in zip(STEPS, steps, strict=True):
            if name in compared or name == "cold-start":
                samples[name, type(contender)].append(took := step())
                print(f"({name}, {type(contender).__name__}: {took:.1f} s)", file=sys.stderr)

    def other_rows(ours: Herald) -> None:
        ours.settle()
        bench.row("rest", lambda: at_rest(bench, ours))
        bench.row("memory", lambda: memories(ours))
        bench.row("forward", lambda: forward(bench, ours))
        bench.row("pod-reaction", lambda: pod_reaction(bench, ours))

    turns: list[type[Static] | type[Herald]] = [Static, Herald] * bench.runs if compared else [Herald]
    for turn, kind in enumerate(turns, 1):
        # A baseline that has never started would only use up time.
        if kind is Static and turn > 1 and not samples["cold-start", Static]:
            continue
        with bench.guard(f"a run of {kind.__name__}"), present(contender := kind(api)):
            take_steps(contender)
            if turn == len(turns) and isinstance(contender, Herald):
                other_rows(contender)
        lab.recycle_volumes()
    for step in compared:
        with bench.guard(step):
            show(STEPS[step], "s", samples[step, Herald], samples[step, Static], "1.15x")
