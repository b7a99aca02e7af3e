"""doctor, and forward over SSH, against three brokers on loopback."""

import contextlib
import os
import resource
import socket
import struct
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from figures import HERALD, Bench, memory, show, timed
from harness.commands import background, eventually, run
from harness.lab import inside
from jvm import kafka, script
from sshd import prepare_bastion
from throughput import compare, forwarding

BOOTSTRAP, TOPIC = "127.0.0.1:9100", "bulk"


def write_settings(folder: Path, broker: int) -> Path:
    """Broker 0's listener TUNNEL is advertised at the near end of ssh -L, and the others' directly."""
    voter = "" if broker else ",CONTROLLER://127.0.0.1:9000"
    direct = f"DIRECT://127.0.0.1:{9100 + broker}"
    file = folder / f"{broker}.properties"
    file.write_text(f"""
        node.id={broker}
        process.roles=broker{"" if broker else ",controller"}
        log.dirs={folder}/data-{broker}
        listeners={direct},TUNNEL://127.0.0.1:{9200 + broker}{voter}
        advertised.listeners={direct},TUNNEL://127.0.0.1:{9200 + broker if broker else 9300}
        listener.security.protocol.map=DIRECT:PLAINTEXT,TUNNEL:PLAINTEXT,CONTROLLER:PLAINTEXT
        inter.broker.listener.name=DIRECT
        controller.listener.names=CONTROLLER
        controller.quorum.voters=0@127.0.0.1:9000
        log.cleaner.dedupe.buffer.size=2097152
    """)
    return file


def cpu_seconds_of(*command: object) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    run(*command)
    return float(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)


def doctor(bench: Bench) -> None:
    commands = (HERALD, "doctor", BOOTSTRAP), (script("broker-api-versions"), "--bootstrap-server", BOOTSTRAP)

    def compare_times(name: str) -> None:
        herald, baseline = bench.in_turns(*(partial(timed, partial(run, *command)) for command in commands))
        show(name, "s", herald, baseline, "0.1x")

    compare_times("doctor, 3 brokers that have just started")
    # A broker that has served for a while has compiled its code.
    for _ in range(200):
        run(*commands[0])
    compare_times("doctor, 3 brokers that have served")
    herald, baseline = bench.in_turns(*(partial(cpu_seconds_of, *command) for command in commands))
    show("  its own CPU time", "s", herald, baseline)


def listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def bastion(folder: Path) -> Iterator[None]:
    with background(*prepare_bastion(folder, "127.0.0.1")):
        eventually(lambda: listens(22))
        yield


def slow_reader(pid: int, broker: str) -> None:
    """Asks for the topic's first 50 MB twenty times over, and reads a trickle of the replies."""
    most = 50_000_000
    fetch = struct.pack(">hhihiiiib", 1, 4, 0, -1, -1, 0, 1, most, 0)
    fetch += struct.pack(f">ih{len(TOPIC)}siiqi", 1, len(TOPIC), TOPIC.encode(), 1, 0, 0, most)
    before = memory(pid)
    with socket.create_connection(("127.0.0.1", int(broker.rpartition(":")[2])), timeout=60) as connection:
        connection.sendall((struct.pack(">i", len(fetch)) + fetch) * 20)
        assert struct.unpack(">i", connection.recv(4))[0] > 1_000_000, "Kafka sent no messages"
        for _ in range(50):
            connection.recv(10_000)
            time.sleep(0.1)
        show("  RSS with a slow reader, beside that before", "MiB", [memory(pid)], [before], "1x")


def forward(bench: Bench, folder: Path) -> None:
    run(script("topics"), "--bootstrap-server", BOOTSTRAP, "--create", "--topic", TOPIC, "--replica-assignment", 0)
    with (
        bastion(folder),
        background(folder / "ssh", "-N", "-L", "127.0.0.1:9300:127.0.0.1:9200", "bastion"),
        forwarding(
            inside, "--ssh=bastion", BOOTSTRAP, prefix=("env", f"PATH={folder}:{os.environ['PATH']}")
        ) as running,
    ):
        pid, summary = running
        eventually(lambda: listens(9300))
        compare(
            bench, "forward beside ssh -L", inside, TOPIC, (summary["bootstrap"], "127.0.0.1:9300"), bench.sized(200)
        )
        slow_reader(pid, next(broker["local"] for broker in summary["brokers"] if broker["id"] == 0))


def measure(bench: Bench) -> None:
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        for broker in range(3):
            stack.enter_context(kafka(write_settings(folder, broker), ["--cluster-id=Bench-cluster-000000AA"]))
        bench.row("doctor", lambda: doctor(bench))
        bench.row("forward-ssh", lambda: forward(bench, folder))
