"""Kafka as a process."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from harness.commands import background, eventually, run


def script(name: str) -> Path:
    return Path(os.environ["KAFKA_HOME"]) / f"bin/kafka-{name}.sh"


@contextlib.contextmanager
def kafka(settings: Path, format_options: list[str], jvm_options: str = "-Xmx256m") -> Iterator[None]:
    """Formats and starts one node, and waits until it serves."""
    environment = ["env", f"LOG_DIR={settings.parent}", f"KAFKA_HEAP_OPTS={jvm_options}"]
    run(*environment, script("storage"), "format", "--config", settings, *format_options)
    with background(*environment, script("server-start"), settings) as server:
        try:
            eventually(lambda: "Kafka Server started" in server.output() or server.poll() is not None)
            assert server.poll() is None, server.output()[-3000:]
            yield
        finally:
            server.kill()
