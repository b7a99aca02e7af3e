"""The time from a Service's new address to a broker's new file, and the least that it could be."""

import contextlib
import ctypes
import itertools
import os
import select
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from api import PATIENCE_SECONDS, Api, balancer_status, path
from figures import Bench, Samples, p99, show

IN_MOVED_TO = 0x80
SAMPLES_PER_RUN = 60
# So that each change finds the operator done with the last.
PAUSE_SECONDS = 0.05


@contextlib.contextmanager
def awaiting(file: Path) -> Iterator[Callable[[str], None]]:
    """Yields a function that returns as soon as a file with this text is moved into place."""
    libc = ctypes.CDLL(None)
    with open(libc.inotify_init1(os.O_CLOEXEC), "rb", buffering=0) as events:
        assert libc.inotify_add_watch(events.fileno(), bytes(file.parent), IN_MOVED_TO) >= 0, file

        def wait(text: str) -> None:
            while not (file.exists() and text in file.read_text()):
                assert select.select([events], [], [], PATIENCE_SECONDS / 5)[0], f"{file} never held {text}"
                events.read(65536)

        yield wait


def reactions(bench: Bench, api: Api, namespace: str, service: str, file: Path) -> list[list[float]]:
    """Herald's samples, and those of two bare hops: a write, its watch event, another write and its event."""
    addresses = (f"10.80.0.{number}" for number in itertools.cycle(range(230, 250)))
    services, maps = path(namespace, "services"), path(namespace, "configmaps")
    bare = {"metadata": {"name": "bare"}}
    api.call("POST", services, bare | {"spec": {"type": "LoadBalancer", "ports": [{"port": 9094}]}})
    api.call("POST", maps, bare)

    def sample(name: str, follow: Callable[[str], object]) -> float:
        time.sleep(PAUSE_SECONDS)
        address, start = next(addresses), time.perf_counter()
        reply = api.send("PATCH", f"{services}/{name}/status", balancer_status(address))
        follow(address)
        took = time.perf_counter() - start
        reply()
        return took

    def hop_twice(address: str) -> None:
        next(service_events)
        replies.append(api.send("PATCH", f"{maps}/bare", {"data": {"address": address}}))
        next(map_events)

    def baseline() -> float:
        took = sample("bare", hop_twice)
        replies.pop()()
        return took

    replies: list[Callable[[], bytes]] = []
    query = "fieldSelector=metadata.name=bare"
    with api.watch(services, query) as service_events, api.watch(maps, query) as map_events, awaiting(file) as wait:
        next(service_events), next(map_events)
        samples = bench.in_turns(
            lambda: sample(service, lambda address: wait(f"://{address}:")), baseline, times=SAMPLES_PER_RUN
        )
    for collection in (services, maps):
        api.call("DELETE", f"{collection}/bare")
    return samples


def show_reaction(name: str, herald: Samples, baseline: Samples) -> None:
    show(name, "s", herald, baseline, "3x")
    show("  99th percentile", "s", p99(herald), p99(baseline), "100 ms")
