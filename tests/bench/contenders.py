"""The same Kafka cluster in the lab, run by Herald and by hand."""

import abc
import secrets
from pathlib import Path
from string import Template

from api import Api, Json, balancer_status, path
from figures import timed
from harness import Client, Cluster, Metadata, Namespace, eventually, lab, pki
from harness.cluster import crashes, is_ready

BROKERS, CHANGED = 3, 1
SPEC = {
    "image": "apache/kafka:4.3.1",
    "controllers": {"replicas": 1},
    "brokers": {"replicas": BROKERS},
    "listeners": [
        {"name": "public", "type": "loadBalancer", "port": 9094, "insecure": True},
        {"name": "laptop", "type": "localhost", "port": 9095, "basePort": 19092},
    ],
}
# A client that backs off would measure its own patience.
EAGER = {"reconnect.backoff.max.ms": 100, "socket.connection.setup.timeout.ms": 1000}


class Contender(abc.ABC):
    """Each step returns its time, until kcat on the outside host sees the result."""

    def __init__(self, api: Api) -> None:
        self.api = api
        self.namespace = Namespace(f"bench-{type(self).__name__.lower()}-{secrets.token_hex(2)}").create()
        self.addresses = {str(entry): lab.balancer_address() for entry in ("bootstrap", *range(BROKERS + 1))}
        self.client = Client(f"{self.addresses['bootstrap']}:9094", extra=EAGER)
        self.brokers = BROKERS

    @abc.abstractmethod
    def manifests(self) -> list[Json | str]: ...

    @abc.abstractmethod
    def prepare_for_address(self) -> None: ...

    @abc.abstractmethod
    def take_up_address(self) -> None: ...

    @abc.abstractmethod
    def add_broker(self) -> None: ...

    def url(self, plural: str, *rest: str) -> str:
        return path(self.namespace.name, plural, *rest)

    def assign(self, service: Json) -> None:
        """Plays the cloud, which gives a load balancer its address."""
        name = service["metadata"]["name"]
        if name.startswith("events-public-"):
            address = self.addresses[name.rpartition("-")[2]]
            self.api.call("PATCH", self.url("services", name, "status"), balancer_status(address))

    def await_metadata(self) -> None:
        wanted = {n: f"{self.addresses[str(n)]}:9094" for n in range(self.brokers)}

        def handed() -> bool:
            brokers = Metadata.parse(self.client.kcat("-L", "-J", "-m", 1)).brokers
            assert brokers == wanted, f"a client is handed {brokers}, not {wanted}"
            return True

        eventually(handed, interval=0.2)

    def lives(self) -> set[tuple[str, int]]:
        return {(pod["metadata"]["uid"], crashes(pod)) for pod in self.namespace.get("pods")}

    def settle(self) -> None:
        self.api.hang_up()
        eventually(lambda: sum(map(is_ready, self.namespace.get("pods"))) == self.brokers + 1)

    def cold_start(self) -> float:
        manifests = self.manifests()

        def start() -> None:
            self.namespace.apply(*manifests)
            self.await_metadata()
            produce = ("-P", "-t", "first", "-Xacks=all", "-Xmessage.timeout.ms=3000")
            eventually(lambda: self.client.kcat(*produce, input="hello\n") == "", interval=0.1)

        self.api.hang_up()
        with self.api.controller(self.url("services"), self.assign):
            return timed(start)

    def address_change(self) -> float:
        def change() -> None:
            self.assign({"metadata": {"name": f"events-public-{CHANGED}"}})
            self.take_up_address()
            self.await_metadata()

        self.settle()
        # A broker that leads nothing stops two seconds sooner, which must not be left to chance.
        self.client.create_spread_topic(BROKERS)
        self.addresses[str(CHANGED)] = lab.balancer_address()
        self.prepare_for_address()
        return timed(change)

    def scale_up(self) -> float:
        def scale() -> None:
            self.add_broker()
            self.await_metadata()

        self.settle()
        before = self.lives()
        self.brokers += 1
        with self.api.controller(self.url("services"), self.assign):
            took = timed(scale)
        self.settle()
        assert before < self.lives(), "scaling restarted a node"
        return took


class Herald(Contender):
    @property
    def cluster(self) -> Cluster:
        return Cluster(self.namespace)

    def manifests(self) -> list[Json | str]:
        return [self.cluster.manifest(SPEC)]

    def settle(self) -> None:
        super().settle()
        self.cluster.wait()

    def prepare_for_address(self) -> None:
        """Herald needs no help."""

    def take_up_address(self) -> None:
        """Herald needs no help."""

    def add_broker(self) -> None:
        self.api.call("PATCH", self.url("kafkaclusters", "events"), {"spec": {"brokers": {"replicas": self.brokers}}})


class Static(Contender):
    """Its operator is a person who knows each address beforehand, and whose own time is not counted."""

    def service(self, entry: str) -> Json:
        spec: Json = {"type": "LoadBalancer", "ports": [{"port": 9094}], "selector": {"role": "broker"}}
        if entry != "bootstrap":
            selector = {"statefulset.kubernetes.io/pod-name": f"events-broker-{entry}"}
            spec |= {"selector": selector, "publishNotReadyAddresses": True}
        return {"apiVersion": "v1", "kind": "Service", "metadata": {"name": f"events-public-{entry}"}, "spec": spec}

    def address_map(self) -> Json:
        data = {f"ADDRESS_{entry}": address for entry, address in self.addresses.items()}
        return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "addresses"}, "data": data}

    def manifests(self) -> list[Json | str]:
        authority = pki.issue("authority")
        names = [f"*.events-{role}.{self.namespace.name}.svc.cluster.local" for role in ("broker", "controller")]
        files = {"ca.crt": authority.pem(), "identity.pem": pki.issue("kafka", authority, names).identity()}
        secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "events"}, "stringData": files}
        settings, _, per_role = Path(__file__).with_name("static.yaml").read_text().partition("\n---\n")
        return [
            secret,
            self.address_map(),
            settings,
            Template(per_role).substitute(role="controller", replicas=1, port=9090),
            Template(per_role).substitute(role="broker", replicas=BROKERS, port=9094),
            *(self.service(str(entry)) for entry in ("bootstrap", *range(BROKERS))),
        ]

    def prepare_for_address(self) -> None:
        self.namespace.apply(self.address_map())

    def take_up_address(self) -> None:
        self.api.call("DELETE", self.url("pods", f"events-broker-{CHANGED}"))

    def add_broker(self) -> None:
        self.api.call("PATCH", self.url("statefulsets", "events-broker"), {"spec": {"replicas": self.brokers}})
        self.api.call("POST", self.url("services"), self.service(str(BROKERS)))
