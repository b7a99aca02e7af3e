"""A Kubernetes client with kept connections, cheap enough to stand in a baseline."""

import base64
import collections
import contextlib
import http.client
import json
import re
import socket
import ssl
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import yaml

Json = dict[str, Any]
PATIENCE_SECONDS = 300
# The kinds that Herald writes for the listeners in these benchmarks.
GROUPS = {
    "kafkaclusters": "apis/kafka.herald.dev/v1",
    "statefulsets": "apis/apps/v1",
    "poddisruptionbudgets": "apis/policy/v1",
    "roles": "apis/rbac.authorization.k8s.io/v1",
    "rolebindings": "apis/rbac.authorization.k8s.io/v1",
} | dict.fromkeys(["services", "configmaps", "secrets", "serviceaccounts", "pods"], "api/v1")


def path(namespace: str, plural: str, *rest: str) -> str:
    return "/".join(["", GROUPS[plural], "namespaces", namespace, plural, *rest])


def balancer_status(address: str) -> Json:
    return {"status": {"loadBalancer": {"ingress": [{"ip": address}]}}}


class Api:
    def __init__(self, kubeconfig: Path) -> None:
        self.kubeconfig = kubeconfig
        config = yaml.safe_load(kubeconfig.read_text())
        cluster, user = config["clusters"][0]["cluster"], config["users"][0]["user"]
        self.address = cluster["server"].removeprefix("https://")
        authority = base64.b64decode(cluster.get("certificate-authority-data", "")).decode()
        self.tls = ssl.create_default_context(cafile=cluster.get("certificate-authority"), cadata=authority or None)
        self.headers = {"Authorization": f"Bearer {user['token']}"} if "token" in user else {}
        if "client-key-data" in user:
            with tempfile.NamedTemporaryFile(buffering=0) as identity:
                identity.write(b"".join(base64.b64decode(user[f"client-{x}-data"]) for x in ("certificate", "key")))
                self.tls.load_cert_chain(identity.name)
        self.idle: collections.deque[http.client.HTTPSConnection] = collections.deque()

    def connect(self) -> http.client.HTTPSConnection:
        return http.client.HTTPSConnection(self.address, context=self.tls, timeout=PATIENCE_SECONDS)

    def send(self, method: str, url: str, body: Json | None = None) -> Callable[[], bytes]:
        """Returns at once, with a function that waits for the reply."""
        try:
            connection = self.idle.pop()
        except IndexError:
            connection = self.connect()
        content = "application/merge-patch+json" if method == "PATCH" else "application/json"
        connection.request(
            method, url, json.dumps(body).encode() if body else None, self.headers | {"Content-Type": content}
        )

        def reply() -> bytes:
            response = connection.getresponse()
            text = response.read()
            self.idle.append(connection)
            assert response.status < 300, f"{method} {url}: {text.decode()}"
            return text

        return reply

    def hang_up(self) -> None:
        """The server closes connections that have long been idle."""
        while self.idle:
            self.idle.pop().close()

    def call(self, method: str, url: str, body: Json | None = None) -> Json:
        reply: Json = json.loads(self.send(method, url, body)())
        return reply

    def create_all(self, objects: Iterable[tuple[str, Json]], parallel: int = 32) -> None:
        with ThreadPoolExecutor(parallel) as pool:
            list(pool.map(lambda each: self.send("POST", *each)(), objects))

    def create_namespace(self, name: str) -> None:
        self.call("POST", "/api/v1/namespaces", {"metadata": {"name": name}})

    @contextlib.contextmanager
    def watch(self, url: str, query: str = "") -> Iterator[Iterator[Json]]:
        """Yields the events, starting with one for each object that is there. They end with the block."""
        connection = self.connect()
        connection.request("GET", f"{url}?watch=1&resourceVersion=0&{query}", headers=self.headers)
        response = connection.getresponse()
        assert response.status == 200, response.read()

        def events() -> Iterator[Json]:
            with contextlib.suppress(http.client.IncompleteRead):
                for event in map(json.loads, response):
                    assert event["type"] != "ERROR", event
                    yield event

        try:
            yield events()
        finally:
            socket.socket.shutdown(connection.sock, socket.SHUT_RDWR)

    @contextlib.contextmanager
    def controller(self, url: str, on_added: Callable[[Json], object]) -> Iterator[None]:
        """Calls on_added() for each new object, in the background."""

        def follow(events: Iterator[Json]) -> None:
            with contextlib.suppress(OSError):
                for event in events:
                    if event["type"] == "ADDED":
                        on_added(event["object"])

        with self.watch(url) as events:
            thread = threading.Thread(target=follow, args=[events])
            thread.start()
            yield
        thread.join()

    def cpu_seconds(self) -> float:
        metrics = self.send("GET", "/metrics")().decode()
        return float(re.findall(r"^process_cpu_seconds_total (\S+)$", metrics, re.MULTILINE)[0])

    def writes(self) -> collections.Counter[str]:
        """By resource, the requests to change something that the server has had from anyone."""
        self.hang_up()
        counts: collections.Counter[str] = collections.Counter()
        metrics = self.send("GET", "/metrics")().decode()
        for text, count in re.findall(r"^apiserver_request_total\{(.*)\} (\S+)$", metrics, re.MULTILINE):
            labels = dict(re.findall(r'(\w+)="([^"]*)"', text))
            if labels["verb"] in ("POST", "PUT", "PATCH", "APPLY", "DELETE") and labels["subresource"] != "token":
                counts[labels["resource"]] += int(float(count))
        return counts
