"""Herald's own commands, as run on the outside host."""

import contextlib
import json
import os

from .clients import Client
from .commands import eventually
from .lab import outside


def command(cluster, *arguments):
    return os.environ["HERALD"], *arguments, "--namespace", cluster.namespace.name, "--timeout", 60, "-o", "json"


@contextlib.contextmanager
def forward(cluster, *arguments, **security):
    """Yields a client with the address and the authority that were printed."""
    with outside.background(*command(cluster, "forward", *arguments)) as process:
        eventually(lambda: "}\n" in process.output() or process.poll() is not None)
        assert process.poll() is None, process.output()
        settings = json.loads(next(line for line in process.output().splitlines() if line.startswith("{")))["settings"]
        client = Client(settings["bootstrap.servers"], ca=settings.get("ssl.truststore.certificates", ""), **security)
        assert client.librdkafka_settings()["security.protocol"] == settings["security.protocol"]
        try:
            yield client
        finally:
            print(process.output())
        process.terminate()
        assert process.wait(60) == 0
