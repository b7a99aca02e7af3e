"""kcat through herald forward, beside kcat through a plain tunnel, to one partition."""

import contextlib
import json
import re
import tempfile
from collections.abc import Iterator
from functools import partial

from api import Json
from figures import HERALD, Bench, show, timed
from harness.commands import eventually
from harness.lab import Host

MESSAGE_BYTES = 1000


@contextlib.contextmanager
def forwarding(host: Host, *arguments: str, prefix: tuple[str, ...] = ()) -> Iterator[tuple[int, Json]]:
    """Yields the process id of herald forward, and its summary."""
    with host.background(*prefix, HERALD, "forward", *arguments, "-o", "json") as process:

        def summary() -> Json:
            lines = re.findall(r"^(\{.*\})\n", process.output(), re.MULTILINE)
            assert lines, process.output()
            return dict(json.loads(lines[0]))

        yield process.pid, eventually(summary, timeout=60)


def compare(bench: Bench, name: str, host: Host, topic: str, bootstraps: tuple[str, str], megabytes: int) -> None:
    count = megabytes * 1_000_000 // MESSAGE_BYTES

    def rate(bootstrap: str, *arguments: object) -> float:
        return megabytes / timed(lambda: host.run("kcat", "-b", bootstrap, "-t", topic, "-p", 0, "-q", *arguments))

    def first_message(bootstrap: str) -> float:
        return timed(
            lambda: host.run("kcat", "-b", bootstrap, "-t", topic, "-p", 0, "-P", input="x" * (MESSAGE_BYTES - 1))
        )

    with tempfile.NamedTemporaryFile("w") as messages:
        messages.write(("x" * (MESSAGE_BYTES - 1) + "\n") * count)
        messages.flush()
        produce = ("-P", "-l", messages.name)
        # librdkafka would pause for a second whenever its own queue is full.
        roomy = ("-Xqueued.max.messages.kbytes=2000000", "-Xqueued.min.messages=10000000")
        consume = ("-C", "-o", "beginning", "-c", count, "-f", "", *roomy)
        for verb, arguments in (("producing", produce), ("consuming", consume)):
            rate(bootstraps[1], *arguments)  # warms Kafka up
            herald, baseline = bench.in_turns(*(partial(rate, each, *arguments) for each in bootstraps))
            show(f"{name}, {verb}", "MB/s", herald, baseline, "at least 0.95x")
    herald, baseline = bench.in_turns(*(partial(first_message, each) for each in bootstraps))
    show("  a new client's first message", "s", herald, baseline)
