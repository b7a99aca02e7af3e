"""What needs no server: render, lint and the image."""

import json
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from figures import HERALD, ROOT, Bench, show, timed
from harness.commands import run
from plane import kafka_cluster

Command = list[str | Path]


def render_command(folder: Path, brokers: int) -> Command:
    listeners = [
        {"name": "apps", "type": "internal", "port": 9092},
        {"name": "mesh", "type": "clusterIP", "port": 9093, "tls": True},
        {"name": "laptop", "type": "localhost", "port": 9095, "basePort": 19092},
    ]
    file = folder / f"cluster-{brokers}.yaml"
    file.write_text(json.dumps(kafka_cluster("events", {"brokers": {"replicas": brokers}, "listeners": listeners})))
    return [HERALD, "render", "--namespace", "default", "-f", file]


def lint_command(folder: Path, brokers: int) -> Command:
    def service(number: int) -> str:
        return f"""
  kafka-{number}:
    image: apache/kafka:4.3.1
    ports: ["{19000 + number}:9094"]
    environment:
      KAFKA_NODE_ID: {number}
      KAFKA_PROCESS_ROLES: broker{"" if number else ",controller"}
      KAFKA_LISTENERS: INSIDE://:9092,OUTSIDE://:9094{"" if number else ",CONTROLLER://:9093"}
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka-{number}:9092,OUTSIDE://localhost:{19000 + number}
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,OUTSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 0@kafka-0:9093"""

    file = folder / f"compose-{brokers}.yaml"
    file.write_text("services:" + "".join(map(service, range(brokers))) + "\n")
    return [HERALD, "lint", file]


def growth(bench: Bench, name: str, command_for: Callable[[Path, int], Command], folder: Path) -> None:
    most = min(bench.sized(1000), 1000)  # the limit of a KafkaCluster
    sizes = [10, max(1, most // 10), most]
    measures = [partial(timed, partial(run, *command_for(folder, brokers))) for brokers in sizes]
    small, middle, large = bench.in_turns(*measures, times=3)
    show(f"{name}, 10 brokers", "s", small, target="30 ms")
    show(f"{name}, {sizes[2]} brokers, beside {sizes[1]}", "s", large, middle, "10x")


def image(folder: Path) -> None:
    run(ROOT / "deploy/collect", HERALD, folder)
    size = sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
    show("Image, unpacked", "MiB", [size / 2**20], target="35 MiB")


def measure(bench: Bench) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        bench.row("render", lambda: growth(bench, "render", render_command, folder))
        bench.row("lint", lambda: growth(bench, "lint", lint_command, folder))
        bench.row("image", lambda: image(folder / "image"))
